package io.cellbus.pubsub.delivery;

import io.cellbus.api.stored.SkipsEntry;
import io.cellbus.api.v1.SubscriptionStatus;

/** What subjects and filters have done to a cursor so far. It is part of the progress. */
final class Skips {
    private final SkipsEntry.Builder entry = SkipsEntry.newBuilder();

    /** For a seek: the counts go on, and all from the offset on is judged afresh. */
    void continueFrom(Skips before, long offset) {
        replay(before.toEntry());
        entry.setCountedBelow(Math.min(countedBelow(), offset)).setChangedBelow(Math.min(changedBelow(), offset));
    }

    void add(Fate.Run skipped) {
        entry.setSkipped(entry.getSkipped() + skipped.size());
    }

    /** A message is judged again when it comes back, or after a restart, but its faults count once. */
    void count(Matches matches) {
        if (matches.start() >= countedBelow()) {
            entry.setNotJson(entry.getNotJson() + matches.faults().notJson())
                    .setWrongType(entry.getWrongType() + matches.faults().wrongType())
                    .setFailed(entry.getFailed() + matches.faults().failed())
                    .setCountedBelow(matches.end());
        }
    }

    long countedBelow() {
        return entry.getCountedBelow();
    }

    /** Of the {@link Interest} in force, or 0. */
    long fingerprint() {
        return entry.getFingerprint();
    }

    /** The faults of what is unsettled count afresh. */
    void change(long fingerprint, long floor, long metBelow) {
        entry.setFingerprint(fingerprint)
                .setCountedBelow(Math.min(countedBelow(), floor))
                .setChangedBelow(Math.max(changedBelow(), metBelow));
    }

    /** Messages below it may have been judged by other subjects or another filter, or by none. */
    long changedBelow() {
        return entry.getChangedBelow();
    }

    boolean any() {
        return entry.getSkipped() > 0;
    }

    boolean isInUse() {
        return fingerprint() != 0 || any() || countedBelow() > 0;
    }

    void addTo(SubscriptionStatus.Builder status) {
        status.setSkipped(status.getSkipped() + entry.getSkipped())
                .setNotJson(status.getNotJson() + entry.getNotJson())
                .setWrongType(status.getWrongType() + entry.getWrongType())
                .setFailed(status.getFailed() + entry.getFailed());
    }

    SkipsEntry toEntry() {
        return entry.build();
    }

    void replay(SkipsEntry saved) {
        entry.clear().mergeFrom(saved);
    }
}
