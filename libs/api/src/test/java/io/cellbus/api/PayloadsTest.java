package io.cellbus.api;

import static io.cellbus.api.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PayloadsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "-0.0e+1",
                "1e999999",
                "\"\"",
                " [ ] \r\n",
                "{\"é\":\"😀\\u0000\",\"😀\":[true]}",
                "{\"same\":1,\"same\":2}",
                "\"\\ud83d\""
            })
    void takesAnyOneJsonValue(String json) {
        assertThatNoException().isThrownBy(() -> check(Form.JSON, json.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "1 2",
                "{}{}",
                "{}]",
                "[1,]",
                "{\"a\"}",
                "{a:1}",
                "'a'",
                "01",
                "1.",
                "+1",
                "NaN",
                "nul",
                "[1",
                "\"open",
                "\"\t\"",
                "[\"\\x\"]",
                "\"\\u12\"",
                "// c\n1",
                "\uFEFF{}",
                "{}\0",
                "truex"
            })
    void refusesAnythingElseWithoutSpeakingOfTheParser(String notJson) {
        byte[] bytes = notJson.getBytes(UTF_8);

        String message = assertRefused(Reason.INVALID_ARGUMENT, () -> check(Form.JSON, bytes))
                .withMessageContaining("JSON")
                .actual()
                .getMessage();

        assertThat(message).doesNotContain("`", "Feature", "Source:");
        assertThatNoException().isThrownBy(() -> check(Form.TEXT, bytes));
    }

    /** A stray byte, a cut character, an overlong NUL, a surrogate, and a code point past Unicode's end. */
    @ParameterizedTest
    @ValueSource(strings = {"ff", "e282", "c080", "eda080", "f4908080"})
    void onlyBytesMayHoldInvalidUtf8(String hex) {
        byte[] quoted = HexFormat.of().parseHex("22" + hex + "22");

        assertRefused(Reason.INVALID_ARGUMENT, () -> check(Form.TEXT, quoted)).withMessageContaining("UTF-8");
        assertRefused(Reason.INVALID_ARGUMENT, () -> check(Form.JSON, quoted)).withMessageContaining("UTF-8");
        assertThatNoException().isThrownBy(() -> check(Form.BYTES, quoted));
    }

    @Test
    void refusesJsonInAnotherEncoding() {
        assertRefused(Reason.INVALID_ARGUMENT, () -> check(Form.JSON, "{}".getBytes(UTF_16LE)));
    }

    @Test
    void limitsDepthButNotTheLengthOfNamesOrNumbers() {
        String lengthy = "{\"" + "n".repeat(100_000) + "\":" + "9".repeat(100_000) + "}";

        assertThatNoException().isThrownBy(() -> check(Form.JSON, lengthy.getBytes(UTF_8)));
        assertThatNoException().isThrownBy(() -> check(Form.JSON, nested(Limits.JSON_DEPTH)));
        assertRefused(Reason.INVALID_ARGUMENT, () -> check(Form.JSON, nested(Limits.JSON_DEPTH + 1)))
                .withMessageContaining(Integer.toString(Limits.JSON_DEPTH));
    }

    @Test
    void damagedJsonNeverRaisesAnythingButARefusal() {
        byte[] whole = "{\"né\":[1.5e3,true,null,\"\\u00e9\\n😀\"],\"o\":{}}".getBytes(UTF_8);
        Random random = new Random(1);
        int tries = 20_000;
        int refused = 0;
        for (int i = 0; i < tries; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(whole.length)] = (byte) random.nextInt(128);
            damaged[random.nextInt(whole.length)] = whole[random.nextInt(whole.length)];
            try {
                check(Form.JSON, damaged);
            } catch (CellbusException refusal) {
                assertThat(refusal.reason()).isEqualTo(Reason.INVALID_ARGUMENT);
                refused++;
            }
        }
        assertThat(refused).isStrictlyBetween(tries / 2, tries);
    }

    private static byte[] nested(int depth) {
        return ("[".repeat(depth) + "]".repeat(depth)).getBytes(UTF_8);
    }

    /** Puts the payload between invalid bytes, as its neighbours in a batch may be anything. */
    private static void check(Form form, byte[] payload) {
        byte[] batch = new byte[payload.length + 2];
        batch[0] = batch[batch.length - 1] = (byte) 0xff;
        System.arraycopy(payload, 0, batch, 1, payload.length);
        Payloads.requireValid(form, batch, 1, payload.length);
    }
}
