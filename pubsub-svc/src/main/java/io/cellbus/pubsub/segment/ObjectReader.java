package io.cellbus.pubsub.segment;

import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Region;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Failures;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Ranged reads of one partition's objects, checked against the index. Blocks; any thread may call it. */
public record ObjectReader(ObjectStore store, int partition) {
    /** A longer read would only take more memory. */
    private static final int MAX_READ_BYTES = 4 * Limits.MIB;

    /** Hands over the extents' batches in order, until one is damaged. */
    public void read(List<Extent> extents, Consumer<PlacedBatch> each) {
        List<Extent.Place> places = Lists.transform(extents, Extent::place);
        for (int from = 0, to; from < extents.size(); from = to) {
            to = endOfAdjacent(places, from);
            Region bytes;
            try {
                bytes = fetch(places.subList(from, to), offsetsOf(extents.get(from)));
            } catch (CellbusException e) {
                if (to == from + 1 || e.reason() != Reason.DATA_CORRUPT) {
                    throw e;
                }
                // An object that is cut short may still hold the first.
                to = from + 1;
                bytes = fetch(places.subList(from, to), offsetsOf(extents.get(from)));
            }
            for (Extent extent : extents.subList(from, to)) {
                int position = extent.place().position() - places.get(from).position();
                decode(extent, bytes.slice(position, extent.place().size())).forEach(each);
            }
        }
    }

    /** The pages of a key table, which lie back to back. */
    List<Region> read(List<Extent.Place> pages) {
        Region bytes = fetch(pages, "The keys");
        List<Region> read = new ArrayList<>(pages.size());
        for (Extent.Place page : pages) {
            read.add(verified(
                    bytes.slice(page.position() - pages.getFirst().position(), page.size()), page, "The keys"));
        }
        return read;
    }

    private static int endOfAdjacent(List<Extent.Place> places, int from) {
        int to = from + 1;
        while (to < places.size()
                && places.get(to).follows(places.get(to - 1))
                && places.get(to).position() - places.get(from).position() < MAX_READ_BYTES) {
            to++;
        }
        return to;
    }

    private Region fetch(List<Extent.Place> adjacent, String what) {
        Extent.Place first = adjacent.getFirst();
        int length = adjacent.getLast().position() + adjacent.getLast().size() - first.position();
        try {
            return Region.of(
                    length == 0 ? new byte[0] : store.read(first.object().name(), first.position(), length));
        } catch (NoSuchFileException e) {
            throw damaged(what, first, "The object is missing.");
        } catch (EOFException e) {
            throw damaged(what, first, "The object is cut short.");
        } catch (IOException e) {
            throw Reason.UNAVAILABLE.because(
                    "The object store failed (" + Failures.rootMessage(e) + "). Try again shortly.", e);
        }
    }

    private List<PlacedBatch> decode(Extent extent, Region bytes) {
        if (extent.blockSize() > 0) {
            return Block.decode(verified(bytes, extent.place(), offsetsOf(extent)), extent.blockSize());
        }
        Batch batch =
                parse(bytes, extent.place().checksum(), cause -> damaged(offsetsOf(extent), extent.place(), cause));
        return List.of(
                new PlacedBatch(extent.firstOffset(), extent.endOffset(), extent.epoch(), extent.firstMillis(), batch));
    }

    /** A batch that must be the one with the given checksum. */
    public static Batch parse(Region bytes, int checksum, Function<String, CellbusException> damaged) {
        Batch batch;
        try {
            batch = Batch.parse(bytes);
        } catch (CellbusException e) {
            throw damaged.apply(e.problem().getDetail());
        }
        if (batch.storedChecksum() != checksum) {
            throw damaged.apply("The bytes are those of another batch.");
        }
        return batch;
    }

    private Region verified(Region bytes, Extent.Place place, String what) {
        if (Pack.checksum(bytes) != place.checksum()) {
            throw damaged(what, place, "The bytes do not match their checksum.");
        }
        return bytes;
    }

    private static String offsetsOf(Extent extent) {
        return offsets(extent.firstOffset(), extent.endOffset());
    }

    public static String offsets(long first, long end) {
        return "Offsets " + first + " to " + (end - 1);
    }

    private CellbusException damaged(String what, Extent.Place place, String cause) {
        return damaged(what, partition, "the object " + place.object().name(), cause);
    }

    public static CellbusException damaged(String what, int partition, String where, String cause) {
        return Reason.DATA_CORRUPT.because(what + " of partition " + partition + ", in " + where + ", cannot be read. "
                + cause + " Restore it from a backup, or seek past these offsets.");
    }
}
