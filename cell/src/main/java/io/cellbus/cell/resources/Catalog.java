package io.cellbus.cell.resources;

import static io.cellbus.cell.resources.Fields.NAME;
import static io.cellbus.cell.resources.Fields.WORKSPACE;

import com.google.protobuf.Message;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.cell.cli.Lookup;
import io.cellbus.client.Cellbus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The resources of one kind in one workspace. */
record Catalog(Cellbus cell, Kind kind, String workspace) {
    Message get(String name) {
        return call(kind.get(), naming(kind.get(), name));
    }

    Optional<Message> find(String name) {
        return Lookup.ifFound(() -> get(name));
    }

    List<Message> list() {
        List<Message> all = new ArrayList<>();
        Message request = Fields.with(kind.list().request(), WORKSPACE, workspace);
        String next = "";
        do {
            Message page = call(kind.list(), Fields.with(request, "page_token", next));
            for (Object item :
                    (List<?>) page.getField(page.getDescriptorForType().findFieldByNumber(1))) {
                all.add((Message) item);
            }
            next = Fields.text(page, "next_page_token");
        } while (!next.isEmpty());
        return all;
    }

    Message put(Message resource) {
        return call(kind.put(), Fields.with(resource, WORKSPACE, workspace));
    }

    void delete(String name) {
        call(kind.delete(), naming(kind.delete(), name));
    }

    /** A request about a workspace has no other name. */
    private Message naming(Rpc<?, ?> rpc, String name) {
        return rpc.method().getInputType().findFieldByName(NAME) == null
                ? Fields.with(rpc.request(), WORKSPACE, name)
                : Fields.with(Fields.with(rpc.request(), WORKSPACE, workspace), NAME, name);
    }

    @SuppressWarnings("unchecked") // Every request here is built from its own RPC's.
    private <Q extends Message> Message call(Rpc<Q, ?> rpc, Message request) {
        return cell.callAndWait(rpc, (Q) request);
    }
}
