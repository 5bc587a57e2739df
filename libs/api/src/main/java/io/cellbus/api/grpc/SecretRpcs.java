package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.RotateSecretKeyRequest;
import io.cellbus.api.v1.Secret;
import io.cellbus.api.v1.SecretKeys;
import io.cellbus.api.v1.SecretPage;
import io.cellbus.api.v1.SecretsProto;

/** The methods of cellbus.v1.Secrets. */
public final class SecretRpcs {
    private static final ServiceDescriptor SERVICE =
            SecretsProto.getDescriptor().findServiceByName("Secrets");

    public static final Rpc<Secret, Secret> PUT_SECRET =
            Rpc.of(SERVICE, "PutSecret", Secret.getDefaultInstance(), Secret.getDefaultInstance());
    public static final Rpc<GetRequest, Secret> GET_SECRET =
            Rpc.of(SERVICE, "GetSecret", GetRequest.getDefaultInstance(), Secret.getDefaultInstance());
    public static final Rpc<ListRequest, SecretPage> LIST_SECRETS =
            Rpc.of(SERVICE, "ListSecrets", ListRequest.getDefaultInstance(), SecretPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_SECRET =
            Rpc.of(SERVICE, "DeleteSecret", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<Empty, SecretKeys> LIST_SECRET_KEYS =
            Rpc.of(SERVICE, "ListSecretKeys", Empty.getDefaultInstance(), SecretKeys.getDefaultInstance());
    public static final Rpc<RotateSecretKeyRequest, SecretKeys> ROTATE_SECRET_KEY = Rpc.of(
            SERVICE, "RotateSecretKey", RotateSecretKeyRequest.getDefaultInstance(), SecretKeys.getDefaultInstance());

    private SecretRpcs() {}
}
