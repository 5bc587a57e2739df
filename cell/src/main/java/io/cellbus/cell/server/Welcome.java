package io.cellbus.cell.server;

import static io.cellbus.cell.cli.Terminal.quoted;

import io.cellbus.cell.cli.Terminal;
import io.cellbus.cell.home.DataOption;
import java.nio.file.Path;

/** What `up` prints once the cell is ready. */
final class Welcome {
    private final DataOption data;
    private final StringBuilder facts = new StringBuilder();

    Welcome(DataOption data, String url) {
        this.data = data;
        facts.append("Cellbus is ready at ").append(url).append('\n');
        add("Data", data.directory().path());
    }

    void tokenIsIn(Path file) {
        add("Admin token", file);
    }

    void alsoListensOn(ListenAddress address, TlsIdentity identity) {
        add("Remote URL", "https://" + address);
        add(
                "Certificate",
                identity.certificate()
                        + switch (identity.origin()) {
                            case SUPPLIED -> "";
                            case KEPT -> " (remote clients trust a copy, as CELLBUS_CA)";
                            case GENERATED -> " (new: give remote clients a copy to trust, as CELLBUS_CA)";
                        });
    }

    String text() {
        String where =
                data.isStandard() ? "" : " --data " + quoted(data.directory().path());
        return """
                %1$s
                Try, in another terminal:
                  echo '{"hello": "world"}' | %2$s publish greetings%3$s
                  %2$s consume greetings --subscription reader%3$s
                  %2$s get topics%3$s

                Ctrl-C stops the cell.
                """.formatted(facts, Terminal.command(), where);
    }

    private void add(String label, Object value) {
        facts.append("  %-12s %s\n".formatted(label, value));
    }
}
