package io.cellbus.routing.topology;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.Exchange;
import io.cellbus.platform.subject.SubjectTrie;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Finds the routes of one exchange that a message's subject or headers match, without trying the others. */
interface RouteIndex {
    void add(Route route);

    void remove(Route route);

    /** It may name a route more than once. */
    void match(RecordReader record, Consumer<Route> matched);

    static RouteIndex of(Exchange.Type type) {
        return switch (type) {
            case DIRECT -> new Direct();
            case TOPIC -> new ByPattern();
            case FANOUT -> new Fanout();
            case HEADERS -> new HeaderIndex();
            case TYPE_UNSPECIFIED, UNRECOGNIZED -> throw new IllegalArgumentException(type.name());
        };
    }

    private static int subjectStart(RecordReader record) {
        return record.has(Field.SUBJECT) ? record.start(Field.SUBJECT) : 0;
    }

    final class Direct implements RouteIndex {
        private final SetMultimap<ByteString, Route> bySubject = HashMultimap.create();

        @Override
        public void add(Route route) {
            bySubject.put(route.binding().getPatternBytes(), route);
        }

        @Override
        public void remove(Route route) {
            bySubject.remove(route.binding().getPatternBytes(), route);
        }

        @Override
        public void match(RecordReader record, Consumer<Route> matched) {
            bySubject
                    .get(UnsafeByteOperations.unsafeWrap(
                            record.array(), subjectStart(record), record.length(Field.SUBJECT)))
                    .forEach(matched);
        }
    }

    final class ByPattern implements RouteIndex {
        private final SubjectTrie<Route> trie = new SubjectTrie<>();

        @Override
        public void add(Route route) {
            trie.add(route.binding().getPattern(), route);
        }

        @Override
        public void remove(Route route) {
            trie.remove(route.binding().getPattern(), route);
        }

        @Override
        public void match(RecordReader record, Consumer<Route> matched) {
            trie.match(record.array(), subjectStart(record), record.length(Field.SUBJECT), matched);
        }
    }

    final class Fanout implements RouteIndex {
        private final Set<Route> routes = new LinkedHashSet<>();

        @Override
        public void add(Route route) {
            routes.add(route);
        }

        @Override
        public void remove(Route route) {
            routes.remove(route);
        }

        @Override
        public void match(RecordReader record, Consumer<Route> matched) {
            routes.forEach(matched);
        }
    }
}
