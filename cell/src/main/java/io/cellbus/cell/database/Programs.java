package io.cellbus.cell.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.cellbus.cell.home.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs PostgreSQL's programs, with their output in one log. */
record Programs(Path bin, Account account, Path log) {
    /** initdb and pg_ctl pass paths to a shell between double quotes. */
    private static final CharMatcher SHELL_SPECIAL = CharMatcher.anyOf("\"$`\\\n");

    private static final Pattern COMPLAINT = Pattern.compile("FATAL|PANIC|error|could not (bind|look up)");

    static Programs installIn(Path dataDir) throws IOException {
        if (SHELL_SPECIAL.matchesAnyOf(dataDir.toString())) {
            throw new IOException(
                    "PostgreSQL cannot run in " + dataDir + ". Choose a directory without \", $, ` or \\ in its path.");
        }
        Path log = dataDir.resolve("postgres.log");
        if (Files.exists(log)) {
            Files.move(log, dataDir.resolve("postgres.log.old"), StandardCopyOption.REPLACE_EXISTING);
        }
        PrivateFiles.write(log, "");
        return new Programs(Binaries.unpackInto(dataDir), Account.choose(log), log);
    }

    void run(String program, String... arguments) throws IOException {
        feed("", program, arguments);
    }

    /** Fails with the program's own complaints, unless it ends well. */
    void feed(String input, String program, String... arguments) throws IOException {
        List<String> words = new ArrayList<>(List.of(arguments));
        words.addFirst(bin.resolve(program).toString());
        ProcessBuilder builder = account.command(words)
                .directory(bin.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()));
        // The database needs none of the cell's secrets, and must not obey the user's PG* variables.
        builder.environment().keySet().removeIf(name -> name.startsWith("PG") || name.startsWith("CELLBUS_"));
        builder.environment().put("LC_ALL", "C");
        long logged = log.toFile().length();
        Process process = builder.start();
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(input.getBytes(UTF_8));
        }
        int status = process.onExit().join().exitValue();
        if (status != 0) {
            throw new IOException("The embedded PostgreSQL failed (" + program + " ended with " + status + "). "
                    + complaintsAfter(logged) + "Its log is " + log + ".");
        }
    }

    private String complaintsAfter(long position) throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(position);
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(COMPLAINT.asPredicate())
                    .limit(3)
                    .map(line -> line + ". ")
                    .collect(Collectors.joining());
        }
    }
}
