package io.cellbus.routing.topology;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.protobuf.ByteString;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.Binding;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** An ANY route is listed under each of its headers, and an ALL route under the one that the fewest others use. */
final class HeaderIndex implements RouteIndex {
    private record Header(ByteString name, ByteString value) {}

    private final SetMultimap<Header, Route> any = HashMultimap.create();
    private final SetMultimap<Header, Route> all = HashMultimap.create();
    private final Map<Route, List<Header>> required = new HashMap<>();

    /** ALL of no headers holds for every message. */
    private final Set<Route> always = new LinkedHashSet<>();

    @Override
    public void add(Route route) {
        List<Header> headers = headersOf(route);
        if (route.binding().getMatch() == Binding.Match.ANY) {
            headers.forEach(header -> any.put(header, route));
        } else if (headers.isEmpty()) {
            always.add(route);
        } else {
            required.put(route, headers);
            all.put(
                    Collections.min(
                            headers,
                            Comparator.comparingInt(header -> all.get(header).size())),
                    route);
        }
    }

    @Override
    public void remove(Route route) {
        for (Header header : headersOf(route)) {
            any.remove(header, route);
            all.remove(header, route);
        }
        required.remove(route);
        always.remove(route);
    }

    @Override
    public void match(RecordReader record, Consumer<Route> matched) {
        always.forEach(matched);
        Set<Header> present = new HashSet<>();
        record.forEachHeader((name, value) -> present.add(new Header(name.toByteString(), value.toByteString())));
        for (Header header : present) {
            any.get(header).forEach(matched);
            for (Route route : all.get(header)) {
                if (present.containsAll(required.get(route))) {
                    matched.accept(route);
                }
            }
        }
    }

    private static List<Header> headersOf(Route route) {
        return route.binding().getHeadersMap().entrySet().stream()
                .map(entry ->
                        new Header(ByteString.copyFromUtf8(entry.getKey()), ByteString.copyFromUtf8(entry.getValue())))
                .toList();
    }
}
