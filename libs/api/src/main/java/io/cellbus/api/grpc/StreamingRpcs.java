package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.QueryPage;
import io.cellbus.api.v1.RestartQueryRequest;
import io.cellbus.api.v1.SqlRequest;
import io.cellbus.api.v1.SqlResult;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.api.v1.StreamPage;
import io.cellbus.api.v1.StreamingProto;
import io.cellbus.api.v1.WatchSqlRequest;

/** The methods of cellbus.v1.Streaming. */
public final class StreamingRpcs {
    private static final ServiceDescriptor SERVICE =
            StreamingProto.getDescriptor().findServiceByName("Streaming");

    public static final Rpc<SqlStream, SqlStream> PUT_STREAM =
            Rpc.of(SERVICE, "PutStream", SqlStream.getDefaultInstance(), SqlStream.getDefaultInstance());
    public static final Rpc<GetRequest, SqlStream> GET_STREAM =
            Rpc.of(SERVICE, "GetStream", GetRequest.getDefaultInstance(), SqlStream.getDefaultInstance());
    public static final Rpc<ListRequest, StreamPage> LIST_STREAMS =
            Rpc.of(SERVICE, "ListStreams", ListRequest.getDefaultInstance(), StreamPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_STREAM =
            Rpc.of(SERVICE, "DeleteStream", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<Query, Query> PUT_QUERY =
            Rpc.of(SERVICE, "PutQuery", Query.getDefaultInstance(), Query.getDefaultInstance());
    public static final Rpc<GetRequest, Query> GET_QUERY =
            Rpc.of(SERVICE, "GetQuery", GetRequest.getDefaultInstance(), Query.getDefaultInstance());
    public static final Rpc<ListRequest, QueryPage> LIST_QUERIES =
            Rpc.of(SERVICE, "ListQueries", ListRequest.getDefaultInstance(), QueryPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_QUERY =
            Rpc.of(SERVICE, "DeleteQuery", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<GetRequest, Query> PAUSE_QUERY =
            Rpc.of(SERVICE, "PauseQuery", GetRequest.getDefaultInstance(), Query.getDefaultInstance());
    public static final Rpc<GetRequest, Query> RESUME_QUERY =
            Rpc.of(SERVICE, "ResumeQuery", GetRequest.getDefaultInstance(), Query.getDefaultInstance());
    public static final Rpc<RestartQueryRequest, Query> RESTART_QUERY =
            Rpc.of(SERVICE, "RestartQuery", RestartQueryRequest.getDefaultInstance(), Query.getDefaultInstance());
    public static final Rpc<SqlRequest, SqlResult> RUN_SQL =
            Rpc.of(SERVICE, "RunSql", SqlRequest.getDefaultInstance(), SqlResult.getDefaultInstance());
    public static final Rpc<WatchSqlRequest, SqlUpdate> WATCH_SQL =
            Rpc.of(SERVICE, "WatchSql", WatchSqlRequest.getDefaultInstance(), SqlUpdate.getDefaultInstance());

    private StreamingRpcs() {}
}
