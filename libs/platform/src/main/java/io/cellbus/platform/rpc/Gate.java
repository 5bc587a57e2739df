package io.cellbus.platform.rpc;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Principal;
import io.cellbus.api.v1.Action;
import io.cellbus.api.v1.CommonProto;
import io.cellbus.api.v1.Permission;
import io.cellbus.platform.auth.Authenticator;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.auth.Grants;
import io.vertx.core.Future;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Admits callers to one RPC, by the permission that its proto declares. */
public final class Gate {
    public static final String WORKSPACE = "workspace";

    private static final String BEARER = "Bearer ";
    private static final Caller NOBODY =
            new Caller("", new Grants(ImmutableSetMultimap.of()), Caller.NEVER, Principal.getDefaultInstance());

    private final Authenticator authenticator;
    private final InstantSource clock;
    private final boolean anonymous;
    private final Permission permission;
    private final @Nullable FieldDescriptor workspaceField;

    public Gate(Endpoint<?, ?> endpoint, Authenticator authenticator, InstantSource clock) {
        MethodDescriptor method = endpoint.rpc().method();
        this.authenticator = authenticator;
        this.clock = clock;
        this.anonymous = endpoint.anonymous();
        this.permission = method.getOptions().getExtension(CommonProto.permission);
        this.workspaceField = method.getInputType().findFieldByName(WORKSPACE);
        if (!anonymous && permission == Permission.PERMISSION_UNSPECIFIED) {
            throw new IllegalStateException(method.getFullName() + " declares no permission.");
        }
        boolean cellWide = permission == Permission.CELL_ADMIN || permission == Permission.SERVICE;
        if (!anonymous && !cellWide && workspaceField == null) {
            throw new IllegalStateException(method.getFullName() + " has no workspace in its request.");
        }
    }

    public String workspaceOf(Message request) {
        return workspaceField == null ? "" : (String) request.getField(workspaceField);
    }

    /** Checks all that can be checked before the request is read. */
    public Future<Caller> identify(@Nullable String authorization) {
        if (anonymous) {
            return Future.succeededFuture(NOBODY);
        }
        if (authorization == null || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            return Future.failedFuture(
                    Reason.UNAUTHENTICATED.because("Send a token: \"Authorization: Bearer TOKEN\"."));
        }
        return authenticator
                .authenticate(authorization.substring(BEARER.length()).strip())
                .map(caller -> {
                    if (caller.expiresMillis() <= clock.millis()) {
                        throw Reason.UNAUTHENTICATED.because("The token has expired; get a new one.");
                    }
                    requirePermission(caller);
                    return caller;
                });
    }

    public Future<Caller> admit(@Nullable String authorization, String workspace) {
        return identify(authorization).map(caller -> {
            if (!anonymous && caller.workspace() != null && !caller.workspace().equals(workspace)) {
                throw Reason.PERMISSION_DENIED.because(
                        "The token is for the workspace \"" + caller.workspace() + "\" only.");
            }
            return caller;
        });
    }

    private void requirePermission(Caller caller) {
        Grants grants = caller.grants();
        switch (permission) {
            case MEMBER -> {}
            case MAY_PUBLISH -> require(grants.allowOnSomeTopic(Action.PUBLISH), "a PUBLISH grant");
            case MAY_CONSUME -> require(grants.allowOnSomeTopic(Action.CONSUME), "a CONSUME grant");
            case MAY_MANAGE -> require(grants.allowOnSomeTopic(Action.MANAGE), "a MANAGE grant");
            case WORKSPACE_ADMIN -> {
                require(grants.allowOnEveryTopic(Action.MANAGE), "a MANAGE grant on \"#\"");
                require(!caller.service(), "a user's token, and not a service's");
            }
            case SERVICE ->
                require(caller.service() || caller.replica(), "the token of one of the cell's own services");
            default -> require(caller.equals(Caller.CELL_ADMIN), "the cell's admin token");
        }
    }

    private static void require(boolean held, String needed) {
        if (!held) {
            throw Reason.PERMISSION_DENIED.because("This call needs " + needed + ".");
        }
    }
}
