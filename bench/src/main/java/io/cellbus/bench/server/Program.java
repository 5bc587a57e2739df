package io.cellbus.bench.server;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A program that the benchmarks need and do not install. */
enum Program {
    NATS("nats-server", "Install Debian's package nats-server."),
    RABBITMQ("/usr/lib/rabbitmq/bin/rabbitmq-server", "Install Debian's package rabbitmq-server."),
    MINIO("minio", "Install conda-forge's package minio-server and put its bin directory on PATH.");

    private final String executable;
    private final String advice;

    Program(String executable, String advice) {
        this.executable = executable;
        this.advice = advice;
    }

    boolean isInstalled() {
        return Splitter.on(File.pathSeparator)
                .splitToStream(System.getenv().getOrDefault("PATH", ""))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory).resolve(executable)));
    }

    String advice() {
        return executable + " is missing. " + advice;
    }

    ProcessBuilder with(String... arguments) {
        List<String> command = new ArrayList<>(List.of(executable));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }
}
