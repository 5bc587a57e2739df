package io.cellbus.cell.cli;

import io.cellbus.api.Reason;
import io.cellbus.cell.home.DataDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;

/** Which cell a client command talks to, and with which token. */
record Target(String url, String token) {
    private static final String STANDARD_URL = "http://127.0.0.1:7070";

    /** Fills in what is empty from the local cell, whose admin token goes to no other URL. */
    static Target resolve(String url, String token, DataDirectory data) throws IOException {
        if (!token.isEmpty()) {
            return new Target(url.isEmpty() ? data.runningUrl().orElse(STANDARD_URL) : url, token);
        }
        Optional<String> local = data.runningUrl();
        String wanted = url.replaceAll("/$", "").replace("//localhost:", "//127.0.0.1:");
        if (!url.isEmpty() && !local.equals(Optional.of(wanted))) {
            throw Reason.UNAUTHENTICATED.because("Set CELLBUS_TOKEN to a token for " + url
                    + ". If it is a cell on this machine, give its directory with --data instead.");
        }
        if (local.isEmpty()) {
            throw Reason.UNAVAILABLE.because("No cell is running in " + data.path() + ". Start one with `"
                    + Terminal.command() + " up`, give another --data, or set CELLBUS_URL and CELLBUS_TOKEN.");
        }
        if (Files.notExists(data.adminToken())) {
            throw Reason.UNAUTHENTICATED.because("The local cell keeps no admin token on disk. Set CELLBUS_TOKEN.");
        }
        return new Target(local.get(), Files.readString(data.adminToken()).strip());
    }

    @Override
    public String toString() {
        return url;
    }
}
