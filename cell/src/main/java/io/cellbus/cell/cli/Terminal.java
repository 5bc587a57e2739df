package io.cellbus.cell.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Results go to standard output, and all else to standard error. */
public final class Terminal {
    /** Control characters, line separators, and those that reorder text. */
    private static final Pattern UNPRINTABLE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]");

    private static final Pattern SHELL_WORD = Pattern.compile("[\\w./:@%+,-]+");

    private static String progress = "";

    private Terminal() {}

    /** Unlike System.out, it fails when the text cannot be written. */
    public static void print(String text) throws IOException {
        new FileOutputStream(FileDescriptor.out).write(text.getBytes(UTF_8));
    }

    public static synchronized void note(String line) {
        progress("");
        System.err.println(printable(line));
    }

    /** Shows a line that the next one overwrites. */
    public static synchronized void progress(String line) {
        if (!line.equals(progress)) {
            System.err.print("\r\033[K" + line);
            progress = line;
        }
    }

    /** Spells out whatever a terminal would obey rather than show. */
    public static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
    }

    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** As a shell would need it typed. */
    public static String quoted(Object argument) {
        String text = argument.toString();
        return SHELL_WORD.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** What the user typed to run this program. */
    public static String command() {
        return quoted(System.getProperty("cellbus.command", "cellbus"));
    }

    /** The launcher tells, as Java can ask only about standard input and output together. */
    public static boolean showsProgress() {
        return Boolean.getBoolean("cellbus.progress");
    }
}
