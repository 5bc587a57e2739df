package io.cellbus.platform.secret;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The keys that a server has, in the order given. Immutable. */
public final class Keyring {
    public static final String KEYS = "cellbus.secrets.keys";
    public static final String KEY_FILE = "cellbus.secrets.key-file";
    public static final Keyring EMPTY = new Keyring(List.of());

    private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace().or(CharMatcher.anyOf(",\uFEFF")))
            .omitEmptyStrings();

    private final Map<String, Key> keys = new LinkedHashMap<>();

    public Keyring(List<Key> keys) {
        keys.forEach(key -> this.keys.put(key.id(), key));
    }

    /** Reads the file, if the settings name one. */
    public static Keyring of(Function<String, Optional<String>> settings) throws IOException {
        Keyring given = parse(settings.apply(KEYS).orElse(""), KEYS);
        Optional<String> file = settings.apply(KEY_FILE);
        return file.isEmpty() ? given : given.plus(read(Path.of(file.get())));
    }

    public static Keyring read(Path file) throws IOException {
        return parse(new String(Files.readAllBytes(file), StandardCharsets.UTF_8), file.toString());
    }

    /** Keys are in base64, between commas or white space. A comment runs from # to the end of its line. */
    static Keyring parse(String text, String source) {
        List<String> words = WORDS.splitToList(text.replaceAll("#.*", ""));
        Key[] keys = new Key[words.size()];
        for (int i = 0; i < keys.length; i++) {
            int number = i + 1;
            keys[i] = Key.parse(words.get(i))
                    .orElseThrow(() -> Reason.WRONG_STATE.because("Key number " + number + " in " + source
                            + " is not 32 bytes in base64, saved as UTF-8. `openssl rand -base64 32` makes one."));
        }
        return new Keyring(List.of(keys));
    }

    public List<String> ids() {
        return List.copyOf(keys.keySet());
    }

    public boolean has(String id) {
        return keys.containsKey(id);
    }

    /** Fails, naming the key, if it is not here. */
    Key require(String id) {
        Key key = keys.get(id);
        if (key == null) {
            throw Reason.WRONG_STATE.because("This server lacks the secrets key " + Texts.cut(id, 60) + ". Add it to "
                    + KEY_FILE + " or " + KEYS + ".");
        }
        return key;
    }

    public Keyring plus(Keyring more) {
        Map<String, Key> all = new LinkedHashMap<>(keys);
        all.putAll(more.keys);
        return new Keyring(List.copyOf(all.values()));
    }

    public Keyring only(Predicate<String> ids) {
        return new Keyring(
                keys.values().stream().filter(key -> ids.test(key.id())).toList());
    }

    /** The keys themselves, as {@link #read} takes them. */
    public String fileText() {
        return keys.values().stream().map(Key::line).collect(Collectors.joining());
    }
}
