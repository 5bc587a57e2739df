package io.cellbus.pubsub.wire;

import com.google.protobuf.ByteString;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.v1.Expired;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Settlement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** An ack id is a delivery's ticket in base64url, a dot, and the message's offset. */
public final class AckIds {
    private AckIds() {}

    static String prefixOf(ByteString ticket) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(ticket.toByteArray()) + ".";
    }

    /** Neighbouring ids of one delivery merge into ranges. */
    public static List<Settlement> toSettlements(List<String> ackIds, Settlement verdict) {
        List<Settlement> settlements = new ArrayList<>();
        for (int at = 0; at < ackIds.size(); ) {
            String first = ackIds.get(at);
            String prefix = first.substring(0, first.indexOf('.') + 1);
            Settlement.Builder settlement = verdict.toBuilder().setTicket(ticketOf(first, prefix));
            long start = offsetOf(first, prefix);
            long end = start + 1;
            for (at++; at < ackIds.size() && ackIds.get(at).startsWith(prefix); at++) {
                long offset = offsetOf(ackIds.get(at), prefix);
                if (offset != end) {
                    settlement.addRanges(
                            OffsetRange.newBuilder().setStart(start).setEnd(end));
                    start = offset;
                }
                end = offset + 1;
            }
            settlements.add(settlement
                    .addRanges(OffsetRange.newBuilder().setStart(start).setEnd(end))
                    .build());
        }
        return settlements;
    }

    public static List<String> expiredIn(SettleRequest request, SettleResponse response) {
        List<String> ackIds = new ArrayList<>();
        for (Expired expired : response.getExpiredList()) {
            String prefix =
                    prefixOf(request.getSettlements(expired.getSettlement()).getTicket());
            for (OffsetRange range : expired.getRangesList()) {
                for (long offset = range.getStart(); offset < range.getEnd(); offset++) {
                    ackIds.add(prefix + offset);
                }
            }
        }
        return ackIds;
    }

    private static ByteString ticketOf(String ackId, String prefix) {
        try {
            return ByteString.copyFrom(Base64.getUrlDecoder().decode(prefix.substring(0, prefix.length() - 1)));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw malformed(ackId);
        }
    }

    private static long offsetOf(String ackId, String prefix) {
        try {
            return Long.parseUnsignedLong(ackId, prefix.length(), ackId.length(), 10);
        } catch (NumberFormatException e) {
            throw malformed(ackId);
        }
    }

    private static RuntimeException malformed(String ackId) {
        return Reason.INVALID_ARGUMENT.because(
                "\"" + Texts.cut(ackId, 80) + "\" is not an ack id. Send each as the pull returned it.");
    }
}
