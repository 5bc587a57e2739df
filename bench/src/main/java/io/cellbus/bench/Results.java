package io.cellbus.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** results.json: one entry a workload. Writing one keeps the others, so each says when and where it was measured. */
record Results(Path file) {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
            .build();

    void put(Outcome outcome) throws IOException {
        ObjectNode entry = JSON.createObjectNode();
        outcome.ratio().ifPresent(ratio -> entry.put("ratio", ratio).put("met", outcome.met()));
        ArrayNode targets = entry.putArray("targets");
        for (Outcome.Verdict verdict : outcome.verdicts()) {
            targets.addObject()
                    .putPOJO("metric", verdict.target().metric())
                    .putPOJO(
                            "against",
                            verdict.target().rivals().stream().map(Side::label).toList())
                    .put("target", verdict.target().factor())
                    .put("ratio", verdict.ratio())
                    .put("met", verdict.met());
        }
        ObjectNode sides = entry.putPOJO("timing", outcome.timing()).putObject("sides");
        outcome.measured()
                .forEach((side, measurement) -> sides.putObject(side.label())
                        .put("version", measurement.version())
                        .putPOJO("median", measurement.medians())
                        .putPOJO("runs", measurement.runs()));
        put(outcome.workload(), entry);
    }

    /** Replaces the workload's figures, so that older ones do not pass for this run's. */
    void putFailure(Workload workload, String error) throws IOException {
        put(workload, JSON.createObjectNode().put("met", false).put("error", error));
    }

    private void put(Workload workload, ObjectNode entry) throws IOException {
        entry.put("title", workload.title()).put("time", Instant.now().toString());
        describeMachine(entry.putObject("machine"));
        ObjectNode all = Files.exists(file) ? JSON.readValue(file.toFile(), ObjectNode.class) : JSON.createObjectNode();
        all.set(workload.id(), entry);
        JSON.writeValue(file.toFile(), all);
    }

    private void describeMachine(ObjectNode machine) throws IOException {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        Path cpuInfo = Path.of("/proc/cpuinfo");
        if (Files.exists(cpuInfo)) {
            Files.readAllLines(cpuInfo).stream()
                    .filter(line -> line.startsWith("model name"))
                    .findFirst()
                    .ifPresent(line -> machine.put(
                            "cpu", line.substring(line.indexOf(':') + 1).strip()));
        }
        machine.put("cores", system.getAvailableProcessors())
                .put("memoryBytes", system.getTotalMemorySize())
                .put("os", system.getName() + " " + system.getVersion() + " " + system.getArch())
                .put("fileSystem", Files.getFileStore(file.getParent()).type())
                .put("java", Runtime.version().toString());
        for (String variable : List.of("CELLBUS_JAVA_OPTS", Client.OPTIONS_VARIABLE)) {
            machine.put(variable, System.getenv().getOrDefault(variable, ""));
        }
    }
}
