package io.cellbus.platform.nativeimage;

import com.github.luben.zstd.util.ZstdVersion;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.graalvm.nativeimage.Platform;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeClassInitialization;
import org.graalvm.nativeimage.hosted.RuntimeJNIAccess;
import org.graalvm.nativeimage.hosted.RuntimeReflection;
import org.graalvm.nativeimage.hosted.RuntimeResourceAccess;

/** Tells the native-image builder what it cannot see in the libraries that have no Quarkus extension here. */
public final class LibrariesFeature implements Feature {
    @Override
    public void beforeAnalysis(BeforeAnalysisAccess access) {
        registerProtobuf(access);
        registerCodecs(access);
        registerMinio(access);
        // As they load, jose4j asks the JVM for its algorithms and the client asks it for a logger.
        RuntimeClassInitialization.initializeAtRunTime("org.jose4j", "io.cellbus.client");
    }

    /** Descriptors, and so JSON, reach a message's accessors by name. Any proto that the code uses is covered. */
    private static void registerProtobuf(BeforeAnalysisAccess access) {
        for (String base : List.of("GeneratedMessage", "GeneratedMessage$Builder", "ProtocolMessageEnum")) {
            onSubtypes(access, "com.google.protobuf." + base, LibrariesFeature::registerPublicMethods);
        }
        addResource("cellbus-api.protobin");

        // It computes memory offsets, which differ between the builder's JVM and the image.
        RuntimeClassInitialization.initializeAtRunTime("com.google.protobuf.UnsafeUtil");
        Class<?> unsafe = find(access, "sun.misc.Unsafe");
        registerPublicMethods(unsafe);
        RuntimeReflection.registerAllDeclaredFields(unsafe);
        RuntimeReflection.register(unsafe.getDeclaredFields());
        RuntimeReflection.register(Buffer.class.getDeclaredFields());
    }

    /** Both codecs unpack a JNI library into the temporary directory on first use. */
    private static void registerCodecs(BeforeAnalysisAccess access) {
        String system = (Platform.includedIn(Platform.DARWIN.class) ? "darwin/" : "linux/")
                + System.getProperty("os.arch") + "/";

        RuntimeClassInitialization.initializeAtRunTime("com.github.luben.zstd");
        addResource(system + System.mapLibraryName("zstd-jni-" + ZstdVersion.VERSION));
        // The library keeps a stream's positions in its fields.
        for (String stream : List.of("ZstdInputStreamNoFinalizer", "ZstdOutputStreamNoFinalizer")) {
            Class<?> type = find(access, "com.github.luben.zstd." + stream);
            RuntimeJNIAccess.register(type);
            RuntimeJNIAccess.register(type.getDeclaredFields());
        }

        RuntimeClassInitialization.initializeAtRunTime("net.jpountz", "io.cellbus.api.batch.Codec$Lz4");
        addResource("net/jpountz/util/" + system + System.mapLibraryName("lz4-java"));
        RuntimeJNIAccess.register(OutOfMemoryError.class);
        // LZ4Factory spells these names out of parts. The Java ones serve where the library cannot be unpacked.
        for (String kind : List.of("JNI", "JavaSafe")) {
            for (String name :
                    List.of("LZ4%sCompressor", "LZ4HC%sCompressor", "LZ4%sFastDecompressor", "LZ4%sSafeDecompressor")) {
                Class<?> type = find(access, "net.jpountz.lz4." + name.replace("%s", kind));
                registerConstructors(type);
                RuntimeReflection.register(type.getFields());
            }
        }
    }

    /** The SDK seeds a Random when it loads, and builds its arguments and XML replies by reflection. */
    private static void registerMinio(BeforeAnalysisAccess access) {
        RuntimeClassInitialization.initializeAtRunTime("io.minio", "io.cellbus.fluxdb.objects");
        for (String base : List.of(
                "io.minio.BaseArgs", "org.simpleframework.xml.core.Label", "org.simpleframework.xml.core.Parameter")) {
            onSubtypes(access, base, LibrariesFeature::registerConstructors);
        }
        for (String reply : List.of(
                "messages.ErrorResponse",
                "messages.LocationConstraint",
                "messages.ListBucketResultV2",
                "messages.ListObjectsResult",
                "messages.Contents",
                "messages.Item",
                "messages.Owner",
                "Time$S3Time")) {
            registerXml(find(access, "io.minio." + reply));
        }
        registerConstructors(ArrayList.class);
    }

    /** The types and converters of its fields are often nested in it. */
    private static void registerXml(Class<?> type) {
        registerConstructors(type);
        RuntimeReflection.register(type.getDeclaredFields());
        Arrays.stream(type.getDeclaredClasses()).forEach(LibrariesFeature::registerXml);
    }

    private static void onSubtypes(BeforeAnalysisAccess access, String base, Consumer<Class<?>> register) {
        access.registerSubtypeReachabilityHandler((_, subtype) -> register.accept(subtype), find(access, base));
    }

    private static void registerPublicMethods(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            if (Modifier.isPublic(method.getModifiers())) {
                RuntimeReflection.register(method);
            }
        }
    }

    private static void registerConstructors(Class<?> type) {
        RuntimeReflection.register(type);
        RuntimeReflection.register(type.getDeclaredConstructors());
    }

    private static void addResource(String path) {
        RuntimeResourceAccess.addResource(LibrariesFeature.class.getModule(), path);
    }

    private static Class<?> find(BeforeAnalysisAccess access, String name) {
        return Objects.requireNonNull(access.findClassByName(name), name);
    }
}
