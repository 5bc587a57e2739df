package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Replies.ok;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Seen;
import java.util.List;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.commons.function.Try;

/** Gives each test a new workspace on the one {@link HurriedService} of the run. */
public abstract class HurriedTest {
    protected HurriedService cell;
    protected Caller api;

    @RegisterExtension
    final BeforeEachCallback join = context -> {
        cell = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(
                        HurriedService.class,
                        _ -> Try.call(HurriedService::new).getNonNullOrThrow(IllegalStateException::new),
                        HurriedService.class);
        api = cell.service.admin().newWorkspace();
    };

    protected JsonNode status(String topic) {
        return ok(api.get("/topics/" + topic)).path("status");
    }

    protected long start(String topic) {
        return status(topic).at("/partitions/0/startOffset").asLong();
    }

    protected List<Seen> history(String topic, int partition, int pageSize) {
        return api.history(topic, partition, pageSize);
    }

    protected List<Seen> history(String topic) {
        return api.history(topic, 0, 10_000);
    }
}
