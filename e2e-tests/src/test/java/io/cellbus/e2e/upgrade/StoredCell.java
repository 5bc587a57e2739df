package io.cellbus.e2e.upgrade;

import static io.cellbus.e2e.command.Run.cellbus;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Child;
import io.cellbus.e2e.fixture.Disk;
import io.cellbus.e2e.fixture.Replies;
import io.cellbus.e2e.fixture.Seen;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A stopped cell's data directory in a zip file. The database and the objects are in the form of a backup, since
 * PostgreSQL's own files are large and belong to one kind of machine.
 */
record StoredCell(Path zip) {
    static final StoredCell FORMAT_1 = new StoredCell(Child.PROJECT.resolve("e2e-tests/src/test/cells/format-1.zip"));

    private static final List<String> PLAIN_FILES = List.of("format", "admin.token", "secrets.keys");
    private static final String DATABASE_VERSION = "PG_VERSION";
    private static final String BACKUP = "backup";
    private static final String FACTS = "facts.json";

    /**
     * What the cell said when it was written.
     *
     * @param messages those of each topic, by partition and offset
     */
    record Facts(String token, String secretEtag, Map<String, List<Seen>> messages) {}

    void pack(Path data, Facts facts, Path scratch) throws IOException {
        Path backup =
                Path.of(cellbus("backup", scratch, "--data", data).succeeds().strip());
        Files.createDirectories(zip.getParent());
        Files.deleteIfExists(zip);
        try (FileSystem archive = FileSystems.newFileSystem(zip, Map.of("create", true))) {
            copyFiles(backup, archive.getPath(BACKUP));
            for (String name : PLAIN_FILES) {
                Files.copy(data.resolve(name), archive.getPath(name));
            }
            Files.copy(data.resolve("postgres").resolve(DATABASE_VERSION), archive.getPath(DATABASE_VERSION));
            Files.write(archive.getPath(FACTS), Bodies.encode(facts));
        }
    }

    /** The tables are left as they were written, for the next start to migrate. */
    Facts unpack(Path data, Path scratch) throws IOException {
        try (FileSystem archive = FileSystems.newFileSystem(zip)) {
            copyFiles(archive.getPath(BACKUP), scratch);
            Files.createDirectory(data);
            for (String name : PLAIN_FILES) {
                Files.copy(archive.getPath(name), data.resolve(name));
            }
            // This fails, and names the migration, if one that the cell had applied has been edited since.
            cellbus("restore", scratch, "--data", data).succeeds();
            assertThat(data.resolve("postgres").resolve(DATABASE_VERSION))
                    .as("PostgreSQL's major version, as it opens no other's files")
                    .hasContent(Files.readString(archive.getPath(DATABASE_VERSION)));
            return new ObjectMapper().readValue(Files.readAllBytes(archive.getPath(FACTS)), Facts.class);
        }
    }

    private static void copyFiles(Path from, Path to) throws IOException {
        for (Path file : Disk.filesUnder(from)) {
            Path copy = to.resolve(from.relativize(file).toString());
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }

    /** By partition and offset. */
    static List<Seen> messagesOf(Caller api, String topic) {
        List<Seen> all = new ArrayList<>();
        int partitions =
                Replies.ok(api.get("/topics/" + topic)).path("partitions").asInt();
        for (int partition = 0; partition < partitions; partition++) {
            all.addAll(api.history(topic, partition, 10_000));
        }
        return all;
    }
}
