package io.cellbus.pubsub.delivery;

import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.v1.Expired;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Settlement;
import io.cellbus.api.v1.Verdict;
import io.cellbus.platform.Durations;
import io.cellbus.pubsub.catalog.SubscriptionSpecs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A request's verdicts, all checked before any is applied. */
final class Settlements {
    private static final long MAX_MESSAGES = 5_000_000;

    private record Checked(Settlement settlement, Ticket ticket, OptionalLong millis) {}

    private final List<Checked> checked = new ArrayList<>();

    Settlements(SettleRequest request, long subscriptionId, int partitions) {
        long messages = 0;
        for (Settlement settlement : request.getSettlementsList()) {
            for (OffsetRange range : settlement.getRangesList()) {
                if (range.getStart() < 0 || range.getEnd() <= range.getStart()) {
                    throw Reason.INVALID_ARGUMENT.because("A range must have 0 <= start < end.");
                }
                messages += Math.min(range.getEnd() - range.getStart(), MAX_MESSAGES + 1);
            }
            Ticket ticket = Ticket.parse(settlement.getTicket(), subscriptionId, partitions);
            checked.add(new Checked(settlement, ticket, millisOf(settlement)));
        }
        if (messages > MAX_MESSAGES) {
            throw Reason.TOO_LARGE.because("One call settles " + MAX_MESSAGES + " messages at most.");
        }
    }

    private static OptionalLong millisOf(Settlement settlement) {
        Verdict verdict = settlement.getVerdict();
        if (verdict == Verdict.VERDICT_UNSPECIFIED || verdict == Verdict.UNRECOGNIZED) {
            throw Reason.INVALID_ARGUMENT.because("A verdict is ACK, NACK, RELEASE or EXTEND.");
        }
        if (!settlement.hasDuration()) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(
                verdict == Verdict.EXTEND
                        ? Durations.millisWithin(
                                "ackTimeout",
                                settlement.getDuration(),
                                SubscriptionSpecs.MIN_ACK_TIMEOUT_MILLIS,
                                SubscriptionSpecs.MAX_ACK_TIMEOUT)
                        : Durations.millisWithin("delay", settlement.getDuration(), 0, Limits.RETRY_DELAY));
    }

    /** {@code epochEnds} says how far each epoch reaches in the log as it is now. */
    SettleResponse applyTo(Cursors cursors, Map<Long, Long> epochEnds, long nowMillis) {
        SettleResponse.Builder response = SettleResponse.newBuilder();
        for (int i = 0; i < checked.size(); i++) {
            Checked each = checked.get(i);
            Cursor cursor = cursors.all().get(each.ticket().partition());
            long validBelow = each.ticket().generation() == cursor.progress.generation()
                    ? epochEnds.getOrDefault(each.ticket().epoch(), 0L)
                    : 0;
            List<OffsetRange> expired = new ArrayList<>();
            for (OffsetRange range : each.settlement().getRangesList()) {
                expired.addAll(
                        range.getEnd() <= validBelow
                                ? apply(each, cursor, range, cursors.policy(), nowMillis)
                                : List.of(range));
            }
            if (!expired.isEmpty()) {
                response.addExpired(Expired.newBuilder().setSettlement(i).addAllRanges(expired));
            }
        }
        cursors.all().forEach(cursor -> cursor.verdicts.releaseBehindNacks());
        return response.build();
    }

    private static List<OffsetRange> apply(
            Checked verdict, Cursor cursor, OffsetRange range, RetryPolicy policy, long nowMillis) {
        long lease = verdict.ticket().lease();
        long start = range.getStart();
        long end = range.getEnd();
        return switch (verdict.settlement().getVerdict()) {
            case ACK -> cursor.verdicts.ack(lease, start, end);
            case NACK -> {
                String error = errorOf(verdict.settlement());
                yield cursor.verdicts.nack(
                        lease, start, end, before -> policy.afterNack(before, verdict.millis(), error, nowMillis));
            }
            case EXTEND ->
                cursor.verdicts.extend(
                        lease, start, end, nowMillis + verdict.millis().orElse(policy.ackTimeoutMillis()));
            default -> cursor.verdicts.release(lease, start, end);
        };
    }

    /** Going through UTF-8 mends broken surrogate pairs, which the dead letter's header would refuse. */
    private static String errorOf(Settlement nack) {
        return nack.getError().isEmpty()
                ? "The consumer gave no reason."
                : ByteString.copyFromUtf8(Texts.cut(nack.getError(), Limits.ERROR_CHARS))
                        .toStringUtf8();
    }

    long count(Verdict verdict) {
        return checked.stream()
                .filter(each -> each.settlement().getVerdict() == verdict)
                .flatMap(each -> each.settlement().getRangesList().stream())
                .mapToLong(range -> range.getEnd() - range.getStart())
                .sum();
    }
}
