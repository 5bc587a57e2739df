package io.cellbus.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.Faults;
import io.cellbus.expr.vector.Column;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;

class StateMapTest {
    private static final StateMap.Codec<Long> LONGS = new StateMap.Codec<>() {
        @Override
        public void write(Long value, CodedOutputStream out, boolean whole) throws IOException {
            out.writeInt64NoTag(value);
        }

        @Override
        public Long read(byte[] key, @Nullable Long before, CodedInputStream in) throws IOException {
            return in.readInt64();
        }

        @Override
        public void dropped(Long value) {}
    };

    private final RowCodec key = new RowCodec();

    @Property(tries = 50, seed = "5")
    void savesRebuildWhatAPlainMapHolds(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Map<Long, Long> model = new HashMap<>();
        List<byte[]> saves = new ArrayList<>();
        StateMap<Long> map = load(saves);
        for (long step = 0; step < 2000; step++) {
            long id = random.nextInt(200);
            key.clear().addExact(id, 0);
            int slot = map.find(key);
            assertThat(slot == KeyTable.ABSENT ? null : map.get(slot)).isEqualTo(model.get(id));
            if (slot != KeyTable.ABSENT && random.nextBoolean()) {
                map.remove(slot);
                model.remove(id);
            } else {
                map.set(map.change(key), step);
                model.put(id, step);
            }
            if (random.nextInt(40) == 0) {
                save(map, random.nextInt(5) == 0, saves);
                map = random.nextBoolean() ? map : load(saves);
            }
            assertThat(map.size()).isEqualTo(model.size());
        }
    }

    @Example
    void equalNumbersAreOneKey() {
        Column[] column = {new Column(2)};
        column[0].setDecimal(0, new BigDecimal("1.5"));
        column[0].setDecimal(1, new BigDecimal("1.500000000000000000000000"));
        int[] keys = {0};

        assertThat(key.key(column, keys, 0).toBytes())
                .isEqualTo(key.key(column, keys, 1).toBytes());
        RowCodec.read(key.row(column, 1).toBytes(), column, 0, 0);
        assertThat(column[0].getDecimal(0).scale()).isEqualTo(24);
    }

    private static void save(StateMap<Long> map, boolean whole, List<byte[]> saves) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        map.save(out, whole);
        out.flush();
        if (whole) {
            saves.clear();
        }
        saves.add(bytes.toByteArray());
    }

    private static StateMap<Long> load(List<byte[]> saves) throws IOException {
        StateMap<Long> map =
                new StateMap<>(new Wiring(List.of(), batch -> {}, Budget.unlimited(), new Faults(), true), LONGS);
        for (byte[] save : saves) {
            map.load(CodedInputStream.newInstance(save));
        }
        return map;
    }
}
