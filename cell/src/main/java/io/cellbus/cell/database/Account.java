package io.cellbus.cell.database;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Who PostgreSQL runs as. It refuses to be root, yet must reach a directory that only root can enter. */
enum Account {
    CALLER(),
    /** In a user namespace root keeps its files and goes by another id. */
    ROOT_RENAMED("unshare", "--user"),
    /** For where user namespaces are off, as in most containers. */
    NOBODY(
            "setpriv",
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            "--securebits=+no_setuid_fixup",
            "--inh-caps=-all,+dac_override",
            "--ambient-caps=+dac_override");

    private static final int ROOT_ID = 0;
    private static final int NOBODY_ID = 65534;

    private final String prefix;

    Account(String... prefix) {
        this.prefix = String.join(" ", prefix);
    }

    /** A file that this process has just made tells who it runs as. */
    static Account choose(Path justMade) throws IOException {
        if (!Files.getAttribute(justMade, "unix:uid").equals(ROOT_ID)) {
            return CALLER;
        }
        return Stream.of(ROOT_RENAMED, NOBODY)
                .filter(Account::works)
                .findFirst()
                .orElseThrow(() -> new IOException("PostgreSQL does not run as root, and neither unshare nor setpriv"
                        + " works here. Run as another user, or set CELLBUS_DB_URL to a PostgreSQL of your own."));
    }

    ProcessBuilder command(List<String> words) {
        Stream<String> before = this == CALLER ? Stream.empty() : Stream.of(prefix.split(" "));
        return new ProcessBuilder(Stream.concat(before, words.stream()).toList());
    }

    /** Hands a cluster's files to this account, if root or the other stand-in for root has them. */
    void own(Path cluster) throws IOException {
        int from = this == NOBODY ? ROOT_ID : NOBODY_ID;
        int to = this == NOBODY ? NOBODY_ID : ROOT_ID;
        if (this == CALLER || !Files.getAttribute(cluster, "unix:uid").equals(from)) {
            return;
        }
        try (Stream<Path> tree = Files.walk(cluster)) {
            // The top comes last, so that an interrupted change is taken up again.
            for (Path path : tree.toList().reversed()) {
                Files.setAttribute(path, "unix:uid", to, NOFOLLOW_LINKS);
            }
        }
    }

    private boolean works() {
        try {
            Process probe =
                    command(List.of("true")).redirectError(Redirect.DISCARD).start();
            return probe.onExit().join().exitValue() == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }
}
