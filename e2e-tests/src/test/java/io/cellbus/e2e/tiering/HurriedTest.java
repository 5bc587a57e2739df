package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Replies.ok;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Seen;
import java.util.ArrayList;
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

    /** All that is left of a partition, a few messages at a time. */
    protected List<Seen> history(String topic, int partition, int pageSize) {
        List<Seen> all = new ArrayList<>();
        for (long next = 0, end = 1; next < end; ) {
            JsonNode page = ok(api.get(
                    "/topics/%s/messages?partition=%d&offset=%d&limit=%d".formatted(topic, partition, next, pageSize)));
            all.addAll(Bodies.listOf(page.path("messages"), Seen.class));
            next = page.path("nextOffset").asLong();
            end = page.path("endOffset").asLong();
        }
        return all;
    }

    protected List<Seen> history(String topic) {
        return history(topic, 0, 10_000);
    }
}
