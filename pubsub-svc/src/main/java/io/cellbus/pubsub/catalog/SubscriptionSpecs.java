package io.cellbus.pubsub.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.v1.Order;
import io.cellbus.api.v1.Start;
import io.cellbus.api.v1.Subscription;
import io.cellbus.platform.Durations;
import io.cellbus.platform.Names;
import io.cellbus.platform.auth.TopicPattern;
import io.cellbus.platform.resource.Specs;
import io.cellbus.platform.subject.SubjectTrie;
import java.time.Duration;
import java.util.List;

/** A subscription's defaults and rules. */
public final class SubscriptionSpecs {
    public static final long MIN_ACK_TIMEOUT_MILLIS = 100;
    public static final Duration MAX_ACK_TIMEOUT = Duration.ofHours(12);

    private static final int MAX_ATTEMPTS = 1_000_000;
    private static final int MAX_SUBJECTS_BYTES = 32 * Limits.KIB;
    private static final Subscription DEFAULTS = Subscription.newBuilder()
            .setStart(Start.EARLIEST)
            .setOrder(Order.NONE)
            .setAckTimeout(Durations.ofMillis(30_000))
            .setMaxAttempts(5)
            .setMinBackoff(Durations.ofMillis(500))
            .setMaxBackoff(Durations.ofMillis(60_000))
            .build();

    private SubscriptionSpecs() {}

    /** Fills in the defaults, and throws for a spec that breaks a rule. */
    public static Subscription complete(Subscription requested) {
        if (requested.getTopic().isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because("topic is missing: name the topic to subscribe to.");
        }
        if (PatternSubscription.isPattern(requested.getTopic())) {
            var _ = TopicPattern.parse(requested.getTopic());
        }
        if (requested.getStart() == Start.UNRECOGNIZED || requested.getOrder() == Order.UNRECOGNIZED) {
            throw Reason.INVALID_ARGUMENT.because("start is EARLIEST or LATEST, and order is NONE, KEY or PARTITION.");
        }
        requireValidSubjects(requested.getSubjectsList());
        Subscription.Builder spec =
                Specs.withDefaults(requested, DEFAULTS).toBuilder().clearFilterTree();
        if (spec.getMaxAttempts() < 1 || spec.getMaxAttempts() > MAX_ATTEMPTS) {
            throw Reason.INVALID_ARGUMENT.because("maxAttempts must be from 1 to " + MAX_ATTEMPTS + ".");
        }
        Durations.millisWithin("ackTimeout", spec.getAckTimeout(), MIN_ACK_TIMEOUT_MILLIS, MAX_ACK_TIMEOUT);
        long min = Durations.millisWithin("minBackoff", spec.getMinBackoff(), 0, Limits.RETRY_DELAY);
        long max = Durations.millisWithin("maxBackoff", spec.getMaxBackoff(), 0, Limits.RETRY_DELAY);
        // Setting one bound moves the other's default out of its way.
        if (min > max && !requested.hasMaxBackoff()) {
            spec.setMaxBackoff(spec.getMinBackoff());
        } else if (min > max && !requested.hasMinBackoff()) {
            spec.setMinBackoff(spec.getMaxBackoff());
        } else if (min > max) {
            throw Reason.INVALID_ARGUMENT.because("minBackoff cannot be longer than maxBackoff.");
        }
        if (spec.getDeadLetterTopic().isEmpty()) {
            spec.setDeadLetterTopic(ownDeadLetterTopic(requested));
        }
        if (spec.getDeadLetterTopic().equals(spec.getTopic())) {
            throw Reason.INVALID_ARGUMENT.because("deadLetterTopic cannot be the subscription's own topic.");
        }
        if (namesDeadLetterTopic(spec.build())) {
            Names.requireChosen("dead-letter topic", spec.getDeadLetterTopic());
        }
        return spec.build();
    }

    private static void requireValidSubjects(List<String> patterns) {
        long bytes = 0;
        for (int i = 0; i < patterns.size(); i++) {
            SubjectTrie.requireValid("subjects[" + i + "]", patterns.get(i));
            bytes += patterns.get(i).getBytes(UTF_8).length + 1;
        }
        Limits.requireBytes("The list of subjects", bytes, MAX_SUBJECTS_BYTES);
    }

    /** Whether it may skip messages. */
    public static boolean isSelective(Subscription spec) {
        return spec.getSubjectsCount() > 0 || !spec.getFilter().isEmpty();
    }

    public static boolean namesDeadLetterTopic(Subscription complete) {
        return !complete.getDeadLetterTopic().equals(ownDeadLetterTopic(complete));
    }

    /** A pattern has none, as each of its topics has its own. */
    static String ownDeadLetterTopic(Subscription spec) {
        return PatternSubscription.isPattern(spec.getTopic())
                ? ""
                : Names.derive(spec.getTopic(), "dead", spec.getName());
    }

    public static void requireChangeable(Subscription current, Subscription requested) {
        Specs.requireUnchanged("topic", current.getTopic(), requested.getTopic());
        Specs.requireUnchanged("order", current.getOrder(), requested.getOrder());
        if (PatternSubscription.isPattern(current.getTopic())) {
            // The pattern passes over this topic, so a change would begin or end the reading of one.
            Specs.requireUnchanged(
                    "deadLetterTopic",
                    '"' + current.getDeadLetterTopic() + '"',
                    '"' + requested.getDeadLetterTopic() + '"');
        }
    }

    public static CellbusException doesNotRead(String topic) {
        return Reason.INVALID_ARGUMENT.because(
                "The subscription does not read a topic \"" + Texts.cut(topic, Limits.NAME_LENGTH) + "\".");
    }
}
