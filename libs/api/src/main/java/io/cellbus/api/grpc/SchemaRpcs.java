package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.GetSchemaVersionRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.Schema;
import io.cellbus.api.v1.SchemaPage;
import io.cellbus.api.v1.SchemasProto;

/** The methods of cellbus.v1.Schemas. */
public final class SchemaRpcs {
    private static final ServiceDescriptor SERVICE =
            SchemasProto.getDescriptor().findServiceByName("Schemas");

    public static final Rpc<Schema, Schema> PUT_SCHEMA =
            Rpc.of(SERVICE, "PutSchema", Schema.getDefaultInstance(), Schema.getDefaultInstance());
    public static final Rpc<GetRequest, Schema> GET_SCHEMA =
            Rpc.of(SERVICE, "GetSchema", GetRequest.getDefaultInstance(), Schema.getDefaultInstance());
    public static final Rpc<ListRequest, SchemaPage> LIST_SCHEMAS =
            Rpc.of(SERVICE, "ListSchemas", ListRequest.getDefaultInstance(), SchemaPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_SCHEMA =
            Rpc.of(SERVICE, "DeleteSchema", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<GetSchemaVersionRequest, Schema> GET_SCHEMA_VERSION = Rpc.of(
            SERVICE, "GetSchemaVersion", GetSchemaVersionRequest.getDefaultInstance(), Schema.getDefaultInstance());

    private SchemaRpcs() {}
}
