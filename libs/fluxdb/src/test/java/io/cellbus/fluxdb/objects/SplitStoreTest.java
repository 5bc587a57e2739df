package io.cellbus.fluxdb.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitStoreTest extends ObjectStoreContract {
    @TempDir
    Path main;

    @TempDir
    Path cold;

    /** The names are those after "cellbus.store.". */
    static ObjectStore configured(Map<String, String> settings) throws IOException {
        return new StoreSettings(name -> Optional.ofNullable(settings.get(name.replace("cellbus.store.", "")))).open();
    }

    @Override
    ObjectStore open() throws IOException {
        return configured(Map.of("directory", main.toString(), "cold.directory", cold.toString()));
    }

    @Test
    void onlyColdObjectsGoToTheColdStore() throws IOException {
        assertThat(store.isEmpty()).isTrue();
        store.put("cold/3f/a", List.of(text("cold")));
        assertThat(store.isEmpty()).isFalse();
        store.put("log/3f/a", List.of(text("warm")));

        assertThat(cold.resolve("cold/3f/a")).hasContent("cold");
        assertThat(main.resolve("log/3f/a")).hasContent("warm");
        assertThat(main.resolve("cold")).doesNotExist();
        assertThat(store.read("cold/3f/a", 0, 4)).asString(UTF_8).isEqualTo("cold");

        store.delete("cold/3f/a");
        store.delete("log/3f/a");
        assertThat(store.isEmpty()).isTrue();
    }

    @Test
    void coldObjectsFromBeforeTheSplitAreReadAndDeleted() throws IOException {
        try (ObjectStore unsplit = configured(Map.of("directory", main.toString()))) {
            unsplit.put("cold/3f/a", List.of(text("early")));
        }

        assertThat(store.read("cold/3f/a", 0, 5)).asString(UTF_8).isEqualTo("early");
        try (InputStream whole = store.open("cold/3f/a")) {
            assertThat(whole).hasContent("early");
        }
        store.delete("cold/3f/a");
        assertThat(main.resolve("cold/3f/a")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({
        "cold.s3.storage-class, GLACIER,            must be restored",
        "cold.s3.storage-class, DEEP_ARCHIVE,       must be restored",
        "cold.s3.storage-class, GLACIER_IR,         Set cellbus.store.cold.s3.endpoint",
        "cold.s3.bucket,        history,            Set cellbus.store.cold.s3.endpoint",
        "cold.s3.endpoint,      http://127.0.0.1:1, Set cellbus.store.cold.s3.bucket",
        "s3.endpoint,           http://127.0.0.1:1, Set either cellbus.store.directory"
    })
    void namesTheSettingThatIsWrong(String setting, String value, String advice) {
        Map<String, String> settings = new HashMap<>(Map.of("directory", main.toString()));
        settings.put(setting, value);

        assertThatIOException().isThrownBy(() -> configured(settings)).withMessageContaining(advice);
    }
}
