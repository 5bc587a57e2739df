package io.cellbus.cell;

import io.cellbus.cell.backup.BackupCommand;
import io.cellbus.cell.backup.RestoreCommand;
import io.cellbus.cell.cli.Failures;
import io.cellbus.cell.consume.ConsumeCommand;
import io.cellbus.cell.consume.LatestCommand;
import io.cellbus.cell.consume.ScheduledCommand;
import io.cellbus.cell.keys.KeysCommand;
import io.cellbus.cell.keys.RotateKeyCommand;
import io.cellbus.cell.publish.PublishCommand;
import io.cellbus.cell.resources.ApplyCommand;
import io.cellbus.cell.resources.CancelCommand;
import io.cellbus.cell.resources.DeleteCommand;
import io.cellbus.cell.resources.EraseCommand;
import io.cellbus.cell.resources.ExplainCommand;
import io.cellbus.cell.resources.GetCommand;
import io.cellbus.cell.resources.RedriveCommand;
import io.cellbus.cell.resources.StatusCommand;
import io.cellbus.cell.server.UpCommand;
import io.cellbus.cell.sql.QueryCommand;
import io.cellbus.cell.sql.SqlCommand;
import io.quarkus.runtime.annotations.QuarkusMain;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command line. Only `up` boots Quarkus. */
@QuarkusMain
@Command(
        name = "cellbus",
        description = "Runs a Cellbus cell, and talks to one.",
        subcommands = {
            UpCommand.class,
            PublishCommand.class,
            ConsumeCommand.class,
            LatestCommand.class,
            ExplainCommand.class,
            StatusCommand.class,
            ScheduledCommand.class,
            CancelCommand.class,
            RedriveCommand.class,
            EraseCommand.class,
            SqlCommand.class,
            QueryCommand.Pause.class,
            QueryCommand.Resume.class,
            QueryCommand.Restart.class,
            GetCommand.class,
            ApplyCommand.class,
            DeleteCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            KeysCommand.class,
            RotateKeyCommand.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    public static void main(String... arguments) {
        System.exit(execute(arguments));
    }

    static int execute(String... arguments) {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, _) -> Failures.reportUsage(mistake))
                .setExecutionExceptionHandler((failure, _, _) -> Failures.report(failure))
                .execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
    }
}
