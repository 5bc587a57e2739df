package io.cellbus.cell.nativeimage;

import io.cellbus.cell.Main;
import io.cellbus.cell.database.Binaries;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.stream.Stream;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeClassInitialization;
import org.graalvm.nativeimage.hosted.RuntimeReflection;
import org.graalvm.nativeimage.hosted.RuntimeResourceAccess;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tells the native-image builder what the command line and the embedded database need. */
public final class CellFeature implements Feature {
    @Override
    public void beforeAnalysis(BeforeAnalysisAccess access) {
        // Quarkus would initialize these as it builds, with the builder's environment, terminal and random seeds.
        RuntimeClassInitialization.initializeAtRunTime("io.cellbus.cell", "picocli", "org.bouncycastle");
        // Quarkus creates its beans as it builds.
        RuntimeClassInitialization.initializeAtBuildTime("io.cellbus.cell.server", "io.cellbus.cell.Main_Bean");
        registerCommand(Main.class);
        RuntimeResourceAccess.addResource(Binaries.class.getModule(), Binaries.archiveName());

        // Gson reaches records through reflection on reflection, as it also runs on Java 8.
        RuntimeReflection.register(RecordComponent.class);
        RuntimeReflection.register(RecordComponent.class.getMethods());
        RuntimeReflection.register(Stream.of(Class.class.getMethods())
                .filter(method -> method.getName().contains("Record"))
                .toArray(Method[]::new));
    }

    /** Follows picocli's annotations, so a new command or option needs no entry here. */
    private static void registerCommand(Class<?> type) {
        if (type == Object.class) {
            return;
        }
        registerMembers(type);
        registerCommand(type.getSuperclass());
        for (Command command : type.getDeclaredAnnotationsByType(Command.class)) {
            Stream.of(command.subcommands()).forEach(CellFeature::registerCommand);
        }
        for (Field field : type.getDeclaredFields()) {
            if (field.isAnnotationPresent(Mixin.class) || field.isAnnotationPresent(ArgGroup.class)) {
                registerCommand(field.getType());
            }
            for (Option option : field.getAnnotationsByType(Option.class)) {
                Stream.of(option.converter()).forEach(CellFeature::registerMembers);
            }
            for (Parameters parameters : field.getAnnotationsByType(Parameters.class)) {
                Stream.of(parameters.converter()).forEach(CellFeature::registerMembers);
            }
        }
    }

    private static void registerMembers(Class<?> type) {
        RuntimeReflection.register(type);
        RuntimeReflection.register(type.getDeclaredConstructors());
        RuntimeReflection.register(type.getDeclaredFields());
        RuntimeReflection.register(type.getDeclaredMethods());
    }
}
