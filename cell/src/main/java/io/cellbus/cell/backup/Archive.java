package io.cellbus.cell.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.MustBeClosed;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.cellbus.api.Reason;
import io.cellbus.cell.backup.Manifest.Entry;
import io.cellbus.cell.home.PrivateFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** The files of one backup. Any thread may call it. */
record Archive(Path directory) {
    /** What an object's name follows in its path. */
    static final String OBJECTS = "objects/";

    private static final String MANIFEST = "manifest.json";
    private static final String MANIFEST_CHECKSUM = "manifest.sha256";
    private static final int BUFFER_BYTES = 256 * 1024;
    private static final Gson JSON = new GsonBuilder().setPrettyPrinting().create();

    interface Content<E extends Exception> {
        void writeTo(OutputStream out) throws IOException, E;
    }

    /** Whether the directory is a backup, sound or not. */
    boolean exists() {
        return Files.exists(resolve(MANIFEST)) || Files.exists(resolve(MANIFEST_CHECKSUM));
    }

    Path resolve(String path) {
        return directory.resolve(path);
    }

    <E extends Exception> Entry write(String path, Content<E> content) throws IOException, E {
        Path file = Files.createFile(withDirectory(path), PrivateFiles.PRIVATE_FILE);
        var hashed = new HashingOutputStream(Hashing.sha256(), Files.newOutputStream(file));
        try (OutputStream out = new BufferedOutputStream(hashed, BUFFER_BYTES)) {
            content.writeTo(out);
        }
        PrivateFiles.sync(file);
        return new Entry(path, Files.size(file), hashed.hash().toString());
    }

    /** Takes a sound file of another backup as a hard link, and returns whether that worked. */
    boolean share(Archive other, Entry entry) {
        try {
            Files.createLink(withDirectory(entry.path()), other.verified(entry));
            return true;
        } catch (IOException damagedOrNoLinksHere) {
            return false;
        }
    }

    /** Adds the manifest, and makes all the names durable. */
    void finish(Manifest manifest) throws IOException {
        Entry written = write(MANIFEST, out -> out.write((JSON.toJson(manifest) + "\n").getBytes(UTF_8)));
        write(MANIFEST_CHECKSUM, out -> out.write((written.line() + "\n").getBytes(UTF_8)));
        try (Stream<Path> tree = Files.walk(directory)) {
            for (Path folder : tree.filter(Files::isDirectory).toList()) {
                PrivateFiles.sync(folder);
            }
        }
    }

    Manifest manifest() throws IOException {
        String checksum = new String(Files.readAllBytes(existing(MANIFEST_CHECKSUM)), UTF_8).strip();
        if (!checksum.matches("[0-9a-f]{64} \\d{1,18} \\Q" + MANIFEST + "\\E")) {
            throw damaged(MANIFEST_CHECKSUM, "is not a checksum");
        }
        JsonObject json = JsonParser.parseString(Files.readString(verified(Entry.parse(checksum))))
                .getAsJsonObject();
        int format = json.get("format").getAsInt();
        if (format != Manifest.FORMAT) {
            throw Reason.INVALID_ARGUMENT.because("The backup " + directory + " has format " + format
                    + ", and this Cellbus reads format " + Manifest.FORMAT + ". Use the version that wrote it.");
        }
        return JSON.fromJson(json, Manifest.class);
    }

    @MustBeClosed
    Stream<Entry> objects(Manifest manifest) throws IOException {
        return Files.lines(verified(manifest.objectList())).map(Entry::parse);
    }

    /** Reads the whole file, and fails with its name unless it is as it was written. */
    Path verified(Entry entry) throws IOException {
        Path file = existing(entry.path());
        long bytes = Files.size(file);
        if (bytes != entry.bytes()) {
            throw damaged(entry.path(), "has " + bytes + " bytes, not " + entry.bytes());
        }
        if (!MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString().equals(entry.sha256())) {
            throw damaged(entry.path(), "does not match its checksum");
        }
        return file;
    }

    private Path existing(String path) throws IOException {
        if (Files.notExists(resolve(path))) {
            throw damaged(path, "is missing");
        }
        return resolve(path);
    }

    private Path withDirectory(String path) throws IOException {
        Path file = resolve(path);
        PrivateFiles.createDirectory(Objects.requireNonNull(file.getParent()));
        return file;
    }

    private IOException damaged(String path, String how) {
        return new IOException(
                "The backup is damaged: " + resolve(path) + " " + how + ". Use another backup, or a sound copy.");
    }
}
