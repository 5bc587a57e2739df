package io.cellbus.engine.held;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.engine.core.Arrival;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.Faults;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs two copies of an operator on rows of Java values. One is saved and loaded at random, and must not differ from
 * the other in any way.
 */
public final class Rig {
    public record Change(List<@Nullable Object> row, boolean retraction, long cause) {}

    private final class Copy implements Arrival {
        final Budget budget = Budget.unlimited();
        final List<Change> given = new ArrayList<>();
        final List<Long> rejected = new ArrayList<>();
        final Faults faults = new Faults();
        final Operator operator;

        Copy(boolean checkpointed) {
            operator = factory.apply(node, new Wiring(inputs, this::take, budget, faults, checkpointed));
        }

        private void take(RowBatch batch) {
            largestBatch = Math.max(largestBatch, batch.count());
            for (int i = 0; i < batch.count(); i++) {
                int row = batch.rows()[i];
                List<@Nullable Object> values = new ArrayList<>();
                for (Column column : batch.columns()) {
                    values.add(valueOf(column, row));
                }
                given.add(new Change(values, batch.retracts(row), batch.causes()[row]));
            }
        }

        @Override
        public long horizon(long cause) {
            return Math.max(watermark, partitionWatermark);
        }

        @Override
        public void rejectAsLate(long cause) {
            rejected.add(cause);
        }
    }

    private final BiFunction<PlanNode, Wiring, Operator> factory;
    private final PlanNode node;
    private final List<PlanNode> inputs;
    private final Random random;
    private final Copy steady;
    private final List<byte[]> saves = new ArrayList<>();
    private final List<List<@Nullable Object>> result = new ArrayList<>();
    private Copy restored;
    private long watermark = Operator.NO_TIME;
    private long outputWatermark = Operator.NO_TIME;
    private long partitionWatermark = Operator.NO_TIME;
    private boolean reserves;
    private boolean savesAtRandom = true;
    private long nextCause;
    private int largestBatch;

    public Rig(BiFunction<PlanNode, Wiring, Operator> factory, PlanNode node, List<PlanNode> inputs, Random random) {
        this.factory = factory;
        this.node = node;
        this.inputs = inputs;
        this.random = random;
        this.steady = new Copy(false);
        this.restored = new Copy(true);
    }

    public static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    /** For an operator that keeps room that it once needed, and so may take less after a load. */
    public Rig reserving() {
        reserves = true;
        return this;
    }

    /** Later rows come from a partition that is this far, whatever the watermark. */
    public void partitionAt(long time) {
        partitionWatermark = time;
    }

    public void start() {
        steady.operator.start();
        restored.operator.start();
        endStep();
    }

    /** The bytes of a save of just these insertions. */
    public int deltaOf(List<List<@Nullable Object>> rows) {
        save(false);
        savesAtRandom = false;
        insert(rows);
        savesAtRandom = true;
        return save(false);
    }

    /** Sends insertions, each with a cause of its own. */
    public List<Change> insert(List<List<@Nullable Object>> rows) {
        return send(
                0, rows.stream().map(row -> new Change(row, false, nextCause++)).toList());
    }

    /** Returns what it gives. Every other row of the batch is not selected. */
    public List<Change> send(int input, List<Change> changes) {
        int size = 2 * changes.size();
        Column[] columns = Emitter.newColumns(inputs.get(input).getTypesCount(), size);
        int[] rows = IntStream.range(0, changes.size()).map(i -> 2 * i + 1).toArray();
        long[] causes = new long[size];
        boolean[] retractions = new boolean[size];
        for (int i = 0; i < rows.length; i++) {
            for (int column = 0; column < columns.length; column++) {
                set(columns[column], rows[i], changes.get(i).row().get(column));
            }
            causes[rows[i]] = changes.get(i).cause();
            retractions[rows[i]] = changes.get(i).retraction();
        }
        boolean retracts = changes.stream().anyMatch(Change::retraction);
        for (Copy copy : List.of(steady, restored)) {
            copy.operator.accept(
                    input, new RowBatch(columns, rows, rows.length, causes, retracts ? retractions : null, copy));
        }
        return endStep();
    }

    public List<Change> advance(long to) {
        watermark = to;
        outputWatermark = steady.operator.advance(to);
        assertThat(restored.operator.advance(to)).isEqualTo(outputWatermark);
        return endStep();
    }

    private List<Change> endStep() {
        List<Change> given = List.copyOf(steady.given);
        assertThat(restored.given).isEqualTo(given);
        steady.given.clear();
        restored.given.clear();
        for (Change change : given) {
            if (change.retraction()) {
                assertThat(node.getUpdating() && result.remove(change.row()))
                        .as("%s", change)
                        .isTrue();
            } else {
                result.add(change.row());
            }
        }
        if (savesAtRandom && random.nextInt(3) == 0) {
            save(random.nextInt(5) == 0);
            restored = random.nextBoolean() ? load() : restored;
        }
        if (!reserves || steady.budget.used() == 0) {
            assertThat(restored.budget.used()).isEqualTo(steady.budget.used());
        }
        assertThat(restored.operator.pendingUntil()).isEqualTo(steady.operator.pendingUntil());
        assertThat(restored.operator.nextDue()).isEqualTo(steady.operator.nextDue());
        return given;
    }

    /** Returns its size. */
    public int save(boolean whole) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        try {
            restored.operator.save(out, whole);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (whole) {
            saves.clear();
        }
        saves.add(bytes.toByteArray());
        return bytes.size();
    }

    private Copy load() {
        Copy copy = new Copy(true);
        try {
            for (byte[] save : saves) {
                CodedInputStream in = CodedInputStream.newInstance(save);
                copy.operator.load(in);
                assertThat(in.isAtEnd()).isTrue();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return copy;
    }

    /** The rows given and not retracted, in order. */
    public List<List<@Nullable Object>> result() {
        return result;
    }

    public List<Long> rejected() {
        return steady.rejected;
    }

    public Operator operator() {
        return steady.operator;
    }

    public long outputWatermark() {
        return outputWatermark;
    }

    public int largestBatch() {
        return largestBatch;
    }

    public long failures() {
        return steady.faults.failed();
    }

    public long stateBytes() {
        return steady.budget.used();
    }

    /** As {@code containsExactlyInAnyOrder}, which is quadratic. */
    public void assertResultIs(List<List<@Nullable Object>> expected) {
        assertThat(counted(result)).as(node::toString).isEqualTo(counted(expected));
    }

    private static Map<List<@Nullable Object>, Long> counted(List<List<@Nullable Object>> rows) {
        return rows.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }

    private static void set(Column column, int row, @Nullable Object value) {
        switch (value) {
            case null -> column.setNull(row);
            case Long number -> column.setLong(row, number);
            case BigDecimal number -> column.setDecimal(row, number);
            case Double number -> column.setDouble(row, number);
            case Boolean truth -> column.setBoolean(row, truth);
            default -> {
                byte[] text = value.toString().getBytes(StandardCharsets.UTF_8);
                column.setText(row, text, 0, text.length);
            }
        }
    }

    private static @Nullable Object valueOf(Column column, int row) {
        if (column.isNull(row)) {
            return null;
        }
        if (column.kind(row) >= Kind.TEXT) {
            return column.getString(row);
        }
        if (column.kind(row) == Kind.DOUBLE) {
            return column.getDouble(row);
        }
        if (Kind.isBoolean(column.kind(row))) {
            return column.isTrue(row);
        }
        return column.kind(row) == Kind.EXACT && column.scale(row) == 0 ? column.getLong(row) : column.getDecimal(row);
    }
}
