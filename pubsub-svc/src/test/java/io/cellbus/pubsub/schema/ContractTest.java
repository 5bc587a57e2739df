package io.cellbus.pubsub.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Schema;
import io.cellbus.pubsub.log.CheckedBatch;
import io.cellbus.pubsub.schema.format.Definition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ContractTest {
    private static final Message ONE = Message.json("1");

    private final List<Integer> loaded = new ArrayList<>();

    private Contract contract(String definition) {
        Schema schema = Schema.newBuilder()
                .setName("s")
                .setVersion(1)
                .setType(Schema.Type.JSON_SCHEMA)
                .setDefinition(definition.replace('\'', '"'))
                .build();
        return new Contract(schema, version -> {
            loaded.add(version);
            return version == 1 ? Optional.of(Definition.compile(schema)) : Optional.empty();
        });
    }

    private static CheckedBatch batch(List<Message> messages) {
        return batch(messages, new Producer(1, 0, 0));
    }

    private static CheckedBatch batch(List<Message> messages, Producer producer) {
        BatchBuilder builder = new BatchBuilder(0);
        messages.forEach(builder::add);
        return CheckedBatch.trust(builder.build(Codec.NONE, producer));
    }

    private static String listOf(String keyword, int size, String format) {
        return IntStream.range(0, size)
                .mapToObj(format::formatted)
                .collect(Collectors.joining(",", "{'" + keyword + "':[", "]}"));
    }

    @Test
    void anUnknownVersionFailsOnlyItsMessages() {
        CheckedBatch batch = batch(List.of(
                ONE,
                ONE.withSchemaVersion(7),
                ONE.withSchemaVersion(1),
                ONE.withSchemaVersion(7),
                ONE.withSchemaVersion(5000)));

        CellbusException refusal =
                assertThrows(CellbusException.class, () -> contract("{}").stamp(batch));

        assertThat(refusal.reason()).isEqualTo(Reason.SCHEMA_VIOLATION);
        assertThat(refusal).hasMessageContaining("no version 7");
        assertThat(refusal.problem().getResultsList())
                .extracting(Outcome::hasViolation)
                .containsExactly(false, true, false, true, true);
        assertThat(loaded).containsExactly(1, 7);
    }

    @Test
    void aFailureToLoadAVersionBlamesNoMessage() {
        Contract contract = new Contract(Schema.newBuilder().setVersion(1).build(), _ -> {
            throw Reason.UNAVAILABLE.because("The database is down.");
        });

        CellbusException refusal = assertThrows(CellbusException.class, () -> contract.stamp(batch(List.of(ONE))));

        assertThat(refusal.reason()).isEqualTo(Reason.UNAVAILABLE);
        assertThat(refusal.problem().getResultsList()).isEmpty();
    }

    @Test
    void aRequestsWorkIsBoundedByItsBytes() {
        String costly = listOf("allOf", 5000, "{'minimum':-%d}");
        List<Message> many = Collections.nCopies(5000, ONE);
        Contract oneByOne = contract(costly);

        assertThat(contract(costly).stamp(ONE).schemaVersion()).isEqualTo(1);
        assertThat(List.of(
                        assertThrows(
                                CellbusException.class, () -> contract(costly).stamp(batch(many))),
                        assertThrows(CellbusException.class, () -> many.forEach(oneByOne::stamp))))
                .allSatisfy(refusal -> {
                    assertThat(refusal.reason()).isEqualTo(Reason.TOO_LARGE);
                    assertThat(refusal).hasMessageContaining("Send fewer");
                    assertThat(refusal.problem().getResultsList()).isEmpty();
                });
    }

    @Test
    void aWorkerIsNotRefusedForGatheringManyRequests() {
        CheckedBatch gathered = batch(Collections.nCopies(1500, ONE), new Producer(-1, 0, 0));

        assertThat(contract(listOf("allOf", 5000, "{'minimum':-%d}"))
                        .stamp(gathered)
                        .batch()
                        .count())
                .isEqualTo(1500);
    }

    @Test
    void anEverydaySchemaTakesManyTinyMessages() {
        Contract contract = contract(listOf("oneOf", 50, "{'const':%d}"));

        assertThat(contract.stamp(batch(Collections.nCopies(30_000, ONE)))
                        .batch()
                        .count())
                .isEqualTo(30_000);
    }
}
