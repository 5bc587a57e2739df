package io.cellbus.cell.sql;

import com.google.protobuf.util.Timestamps;
import io.cellbus.api.grpc.StreamingRpcs;
import io.cellbus.api.v1.RestartQueryRequest;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Steers a saved query. */
@Command
public abstract class QueryCommand extends ClientCommand {
    enum Kind {
        QUERY
    }

    @Parameters(index = "0", paramLabel = "query")
    Kind kind;

    @Parameters(index = "1", paramLabel = "NAME")
    String name;

    /** Returns what was done to it. */
    abstract String steer(Cellbus cell);

    @Override
    protected final void run(Cellbus cell) throws IOException {
        Terminal.print("query " + name + " " + steer(cell) + "\n");
    }

    @Command(name = "pause", description = "Stop a query until it is resumed.")
    public static final class Pause extends QueryCommand {
        @Override
        String steer(Cellbus cell) {
            cell.pauseQuery(name);
            return "paused";
        }
    }

    @Command(name = "resume", description = "Let a paused or failed query go on.")
    public static final class Resume extends QueryCommand {
        @Override
        String steer(Cellbus cell) {
            cell.resumeQuery(name);
            return "resumed";
        }
    }

    @Command(name = "restart", description = "Drop a query's state and run it again.")
    public static final class Restart extends QueryCommand {
        @Option(
                names = "--from",
                paramLabel = "TIME",
                description = "A publish time, such as 2030-01-31T09:00:00Z (default: the oldest message).")
        @Nullable
        Instant from;

        @Override
        String steer(Cellbus cell) {
            RestartQueryRequest.Builder request =
                    RestartQueryRequest.newBuilder().setName(name);
            if (from != null) {
                request.setTime(Timestamps.fromMillis(from.toEpochMilli()));
            }
            cell.callAndWait(StreamingRpcs.RESTART_QUERY, request.build());
            return "restarted";
        }
    }
}
