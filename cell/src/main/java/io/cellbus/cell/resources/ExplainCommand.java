package io.cellbus.cell.resources;

import com.google.protobuf.ByteString;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.Form;
import io.cellbus.api.Message;
import io.cellbus.api.v1.Explanation;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.StyleOption;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "explain", description = "Show where an exchange would send a message, and why. It publishes nothing.")
public final class ExplainCommand extends ClientCommand {
    @Parameters(paramLabel = "EXCHANGE")
    String exchange;

    @Option(names = "--subject", paramLabel = "SUBJECT", description = "The message's subject.")
    @Nullable
    String subject;

    @Option(names = "--key", paramLabel = "KEY", description = "The message's key.")
    @Nullable
    String key;

    @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A header of the message; may repeat.")
    Map<String, String> headers = new LinkedHashMap<>();

    @Option(names = "--payload", paramLabel = "VALUE", description = "The payload, for bindings that have a filter.")
    @Nullable
    String payload;

    @Option(names = "--format", paramLabel = "json|text|bytes", description = "What the payload is (default: json).")
    Form format = Form.JSON;

    @Mixin
    StyleOption output = new StyleOption();

    @Override
    protected void run(Cellbus cell) throws IOException {
        Explanation explanation = cell.explain(exchange, message());
        Terminal.print(output.isJson() ? Rendering.json(explanation) : describe(explanation));
    }

    private Message message() {
        Message message = payload == null
                ? Message.of(Form.BYTES, ByteString.EMPTY)
                : Message.of(format, Message.utf8("The payload", payload));
        message = key == null ? message : message.withKey(key);
        return (subject == null ? message : message.withSubject(subject)).withHeaders(headers);
    }

    private String describe(Explanation explanation) {
        StringBuilder text = new StringBuilder(destination(explanation)).append('\n');
        if (explanation.getBindingsCount() > 0) {
            text.append('\n')
                    .append(Rendering.table(
                            "binding exchange topic toExchange result reason", explanation.getBindingsList()));
        }
        if (explanation.getMoreBindings() > 0) {
            text.append("and ")
                    .append(Terminal.count(explanation.getMoreBindings(), "more binding"))
                    .append('\n');
        }
        return text.toString();
    }

    private String destination(Explanation explanation) {
        if (explanation.getUnroutable()) {
            return "Unroutable: it would be kept in " + ExchangeTopics.unroutable(exchange);
        }
        return explanation.getTopicsCount() == 0
                ? "It would go only to topics that the token has no grant on"
                : "It would go to " + String.join(", ", explanation.getTopicsList());
    }
}
