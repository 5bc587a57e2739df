package io.cellbus.pubsub.delivery;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.cellbus.api.v1.SubscriptionStatus;
import io.cellbus.platform.Durations;
import java.util.Map;

/** Adds up the statuses of a subscription's branches. */
final class StatusTotals {
    private StatusTotals() {}

    static SubscriptionStatus.Builder of(Map<String, SubscriptionStatus> byTopic) {
        SubscriptionStatus.Builder total = SubscriptionStatus.newBuilder().setOldestAge(Durations.ofMillis(0));
        for (FieldDescriptor counter : SubscriptionStatus.getDescriptor().getFields()) {
            if (counter.getJavaType() == FieldDescriptor.JavaType.LONG) {
                total.setField(
                        counter,
                        byTopic.values().stream()
                                .mapToLong(status -> (Long) status.getField(counter))
                                .sum());
            }
        }
        byTopic.forEach((topic, status) -> {
            total.putTopics(topic, status.toBuilder().clearCreateTime().build());
            if (Durations.millis(status.getOldestAge()) > Durations.millis(total.getOldestAge())) {
                total.setOldestAge(status.getOldestAge());
            }
            if (total.getLastError().isEmpty()) {
                total.setLastError(status.getLastError());
            }
        });
        return total;
    }
}
