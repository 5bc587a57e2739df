package io.cellbus.cell.resources;

import io.cellbus.api.Reason;
import io.cellbus.platform.Names;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the YAML of apply. */
final class Manifest {
    private Manifest() {}

    /** Checks every document, and returns them in the order to apply them in. */
    static List<Document> read(InputStream yaml, String source, String workspace) {
        List<Document> documents = new ArrayList<>();
        Map<List<String>, Document> seen = new HashMap<>();
        int number = 1;
        try {
            LoaderOptions options = new LoaderOptions();
            options.setMergeOnCompose(true);
            for (Node node : new Yaml(options).composeAll(new UnicodeReader(yaml))) {
                if (!node.getTag().equals(Tag.NULL)) {
                    Document document = new DocumentReader(source + ", document " + number).read(node, workspace);
                    Document first = seen.putIfAbsent(List.of(document.workspace(), document.title()), document);
                    if (first != null) {
                        throw Reason.INVALID_ARGUMENT
                                .because(document.title() + " is already in " + first.place() + ".")
                                .at(document.place());
                    }
                    documents.add(document);
                }
                number++;
            }
        } catch (MarkedYAMLException e) {
            String hint = String.valueOf(e.getContext()).contains("alias")
                            || e.getProblem().contains("alias")
                    ? " Quote a value that starts with *."
                    : "";
            throw Reason.INVALID_ARGUMENT
                    .because("This is not valid YAML: " + e.getProblem() + "." + hint, e)
                    .at(source + ", document " + number + ", line "
                            + (e.getProblemMark().getLine() + 1));
        } catch (YAMLException e) {
            String cause = e.getCause() instanceof CharacterCodingException ? "it is not UTF-8" : e.getMessage();
            throw Reason.INVALID_ARGUMENT.because(source + " cannot be read as YAML: " + cause + ".", e);
        }
        if (documents.isEmpty()) {
            throw Reason.INVALID_ARGUMENT.because(source + " holds no documents.");
        }
        // A resource with a derived name, such as a dead-letter topic, is made by the one that it belongs to.
        documents.sort(Comparator.comparing(Manifest::needsDerived)
                .thenComparingInt(document -> Kind.ALL.indexOf(document.kind())));
        return documents;
    }

    private static boolean needsDerived(Document document) {
        return Names.isDerived(document.name()) || Names.isDerived(Fields.text(document.resource(), "topic"));
    }
}
