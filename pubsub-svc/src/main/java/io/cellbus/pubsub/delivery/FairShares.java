package io.cellbus.pubsub.delivery;

import com.google.common.collect.MapMaker;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Shares threads evenly between workspaces, and within each between its subscriptions: whoever has had the least time
 * goes next. A subscription runs one task at a time. Thread-safe.
 */
final class FairShares {
    private record Name(String workspace, String subscription) {}

    private final Executor threads;
    private final LongSupplier nanoClock;
    private final Map<String, Group> groups = new MapMaker().weakValues().makeMap();
    private final Map<Name, Member> members = new MapMaker().weakValues().makeMap();
    private final Set<Group> waitingGroups = new LinkedHashSet<>();

    /** What the latest to start had used. One that was idle goes on from there, so it cannot save time up. */
    private long levelNanos;

    FairShares(Executor threads, LongSupplier nanoClock) {
        this.threads = threads;
        this.nanoClock = nanoClock;
    }

    /** The subscription's time is remembered for as long as someone keeps the executor. */
    synchronized Executor of(String workspace, String subscription) {
        Group group = groups.computeIfAbsent(workspace, unknown -> new Group());
        return members.computeIfAbsent(new Name(workspace, subscription), unknown -> new Member(group));
    }

    private static final class Group {
        final Queue<Member> waiting = new PriorityQueue<>(Comparator.<Member>comparingLong(member -> member.usedNanos)
                .thenComparingLong(member -> member.arrival));
        long usedNanos;
        long levelNanos;
        long arrivals;
    }

    private final class Member implements Executor {
        final Group group;

        /** The first stays here while it runs. */
        final Queue<Runnable> tasks = new ArrayDeque<>();

        long usedNanos;
        long arrival;

        Member(Group group) {
            this.group = group;
        }

        @Override
        public void execute(Runnable task) {
            add(this, task);
        }
    }

    private synchronized void add(Member member, Runnable task) {
        member.tasks.add(task);
        if (member.tasks.size() == 1) {
            lineUp(member);
        }
    }

    private void lineUp(Member member) {
        Group group = member.group;
        member.usedNanos = Math.max(member.usedNanos, group.levelNanos);
        member.arrival = group.arrivals++;
        group.usedNanos = Math.max(group.usedNanos, levelNanos);
        group.waiting.add(member);
        waitingGroups.add(group);
        threads.execute(this::runNext);
    }

    private void runNext() {
        Member member;
        Runnable task;
        synchronized (this) {
            Group group = Collections.min(waitingGroups, Comparator.comparingLong(each -> each.usedNanos));
            member = group.waiting.remove();
            task = member.tasks.element();
            levelNanos = group.usedNanos;
            group.levelNanos = member.usedNanos;
            if (group.waiting.isEmpty()) {
                waitingGroups.remove(group);
            }
        }
        long beganNanos = nanoClock.getAsLong();
        try {
            task.run();
        } finally {
            finish(member, nanoClock.getAsLong() - beganNanos);
        }
    }

    private synchronized void finish(Member member, long tookNanos) {
        member.usedNanos += tookNanos;
        member.group.usedNanos += tookNanos;
        member.tasks.remove();
        if (!member.tasks.isEmpty()) {
            lineUp(member);
        }
    }
}
