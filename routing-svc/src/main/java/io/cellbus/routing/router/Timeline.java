package io.cellbus.routing.router;

import com.google.common.primitives.Longs;
import io.cellbus.api.stored.RouterNotes;
import io.cellbus.routing.topology.Cut;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Which version of the bindings routes each offset of an inbox. It does no I/O. */
final class Timeline {
    private final NavigableMap<Long, Long> versions = new TreeMap<>(Map.of(0L, 0L));
    private final long incarnation;

    /** An inbox that was made anew starts with the latest version of the one before. */
    Timeline(RouterNotes notes, long incarnation) {
        this.incarnation = incarnation;
        for (int i = 0; i < notes.getOffsetsCount(); i++) {
            versions.put(notes.getIncarnation() == incarnation ? notes.getOffsets(i) : 0, notes.getVersions(i));
        }
    }

    /**
     * A cut may lie before the head, or before an earlier cut. The messages in between were published while its change
     * was being made, so they may stay with the version that they have.
     */
    void adopt(Cut cut, long head) {
        long offset = cut.incarnation() == incarnation ? cut.offset() : 0;
        versions.put(Longs.max(offset, head, versions.lastKey()), cut.version());
    }

    long latest() {
        return versions.lastEntry().getValue();
    }

    long versionAt(long offset) {
        return Objects.requireNonNull(versions.floorEntry(offset)).getValue();
    }

    /** Where the offset's version ends. */
    long endOfVersionAt(long offset) {
        return Objects.requireNonNullElse(versions.higherKey(offset), Long.MAX_VALUE);
    }

    void forgetBefore(long offset) {
        versions.headMap(versions.floorKey(offset)).clear();
    }

    RouterNotes.Builder writeTo(RouterNotes.Builder notes) {
        return notes.setIncarnation(incarnation)
                .clearOffsets()
                .addAllOffsets(versions.keySet())
                .clearVersions()
                .addAllVersions(versions.values());
    }
}
