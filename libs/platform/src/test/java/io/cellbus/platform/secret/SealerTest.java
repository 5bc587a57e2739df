package io.cellbus.platform.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.platform.secret.Envelope.Owner;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class SealerTest {
    private static final Owner OWNER = new Owner("shop", "secret", "payments");
    private static final ByteString VALUE = ByteString.copyFromUtf8("a password of some length");

    private final Key old = Key.generate();
    private final Key current = Key.generate();
    private final Sealer sealer = new Sealer(new Keyring(List.of(old, current)), Optional.of(current.id()));
    private final Envelope sealed = sealer.seal(VALUE, OWNER, Optional.empty());

    @Property(tries = 100, seed = "1")
    void anyValueComesBack(@ForAll byte[] bytes) {
        ByteString value = ByteString.copyFrom(bytes);

        assertThat(sealer.open(sealer.seal(value, OWNER, Optional.empty()), OWNER))
                .isEqualTo(value);
    }

    @Property(tries = 1000, seed = "1")
    void anyFlippedBitOrCutIsNoticed(@ForAll @IntRange(max = 62 * 8 - 1) int bit) {
        byte[] bytes = sealed.bytes().toByteArray();
        bytes[bit / 8] ^= (byte) (1 << (bit % 8));

        assertThat(sealer.failureToOpen(new Envelope(ByteString.copyFrom(bytes)), OWNER))
                .isPresent();
        assertThat(sealer.failureToOpen(new Envelope(sealed.bytes().substring(0, bit / 8)), OWNER))
                .isPresent();
    }

    @Example
    void itOpensForNoOtherResource() {
        assertThat(List.of(
                        new Owner("other", "secret", "payments"),
                        new Owner("shop", "webhook", "payments"),
                        new Owner("shop", "secret", "other")))
                .allSatisfy(
                        other -> assertThat(sealer.failureToOpen(sealed, other).orElseThrow())
                                .contains("another resource"));
    }

    @Example
    void eachSealHasItsOwnNonceButAStoredValueIsKept() {
        assertThat(sealed.bytes().toStringUtf8()).doesNotContain("password");
        assertThat(sealer.seal(VALUE, OWNER, Optional.empty())).isNotEqualTo(sealed);
        assertThat(sealer.seal(VALUE, OWNER, Optional.of(sealed))).isEqualTo(sealed);
        assertThat(sealer.seal(VALUE.substring(1), OWNER, Optional.of(sealed))).isNotEqualTo(sealed);
    }

    @Example
    void aMissingKeyIsNamedAndItsValueCanBeSetAgain() {
        Sealer lacking = new Sealer(new Keyring(List.of(old)), Optional.of(old.id()));

        assertThat(lacking.failureToOpen(sealed, OWNER).orElseThrow()).contains(current.id());
        assertThat(lacking.seal(VALUE, OWNER, Optional.of(sealed)).keyId()).isEqualTo(old.id());
        assertThatThrownBy(() -> new Sealer(Keyring.EMPTY, Optional.empty()).seal(VALUE, OWNER, Optional.empty()))
                .hasMessageContaining(Keyring.KEY_FILE);
    }

    @Example
    void aKeyringIsReadFromItsFileTextOrAList() {
        String file = sealer.keyring().fileText();
        String list = file.replaceAll(" +#.*\n", ",");

        assertThat(Keyring.parse(file, "file").ids()).containsExactly(old.id(), current.id());
        assertThat(Keyring.parse("\uFEFF" + file.replace("\n", "\r\n"), "file").ids())
                .containsExactly(old.id(), current.id());
        assertThat(Keyring.parse(list, "list").ids()).containsExactly(old.id(), current.id());
    }

    @Example
    void aMalformedKeyIsPlacedButNotShown() {
        assertThatThrownBy(() -> Keyring.parse(old.line() + "c2hvcnQ=", "the file"))
                .hasMessageContaining("number 2 in the file")
                .hasMessageNotContaining("c2hvcnQ");
    }
}
