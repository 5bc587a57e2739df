package io.cellbus.platform.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServiceTokensTest {
    private static final String OLD = "o".repeat(32);
    private static final String NEW = "n".repeat(32);

    @Test
    void theFirstIsSentAndAllAreAccepted() {
        ServiceTokens tokens = of(" " + NEW + ", " + OLD + "\r\n");

        assertThat(tokens.own()).isEqualTo(NEW);
        assertThat(List.of(NEW, OLD)).allMatch(tokens::accept);
        assertThat(List.of("", NEW + "," + OLD, NEW.substring(1))).noneMatch(tokens::accept);
    }

    @Test
    void noneOrAWeakOneStopsTheStart() {
        for (String setting : List.of("", "short", NEW + ",", NEW + ",short")) {
            assertThatThrownBy(() -> of(setting))
                    .hasMessage("Set cellbus.auth.service-token to 32 or more random characters.");
        }
    }

    private static ServiceTokens of(String setting) {
        return new ServiceTokens(new SmallRyeConfigBuilder()
                .withDefaultValue(ServiceTokens.SETTING, setting)
                .build());
    }
}
