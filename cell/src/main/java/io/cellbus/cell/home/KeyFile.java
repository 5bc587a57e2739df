package io.cellbus.cell.home;

import io.cellbus.platform.secret.Key;
import io.cellbus.platform.secret.Keyring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A keyring that a local cell keeps. A change replaces the file whole, so a server may read it at any time. */
public record KeyFile(Path path) {
    public Keyring read() throws IOException {
        return Files.exists(path) ? Keyring.read(path) : Keyring.EMPTY;
    }

    public void write(Keyring keyring) throws IOException {
        PrivateFiles.write(path, keyring.fileText());
    }

    public void add(Keyring more) throws IOException {
        write(read().plus(more));
    }

    /** Returns its id. */
    public String addNewKey() throws IOException {
        Key key = Key.generate();
        add(new Keyring(List.of(key)));
        return key.id();
    }

    /** Gives the file a first key if it has none. */
    public Path ensure() throws IOException {
        if (read().ids().isEmpty()) {
            addNewKey();
        }
        return path;
    }
}
