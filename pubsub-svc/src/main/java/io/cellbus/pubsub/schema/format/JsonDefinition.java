package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Throwables;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.keyword.AnnotationKeyword;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.resource.SchemaLoader;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.batch.Region;
import io.cellbus.platform.Failures;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A JSON Schema. It can refer to nothing outside itself but the standard metaschemas, which the library holds. */
final class JsonDefinition implements Definition {
    private static final Pattern METASCHEMA = Pattern.compile(
            "https?://json-schema\\.org/(draft-0[467]|draft/(2019-09|2020-12))/(schema|meta/[a-z-]+)#?");

    private static final List<Dialect> DRAFTS = Stream.of(
                    Dialects.getDraft202012(),
                    Dialects.getDraft201909(),
                    Dialects.getDraft7(),
                    Dialects.getDraft6(),
                    Dialects.getDraft4())
            .map(draft -> Dialect.builder(draft)
                    // The keywords of the vocabularies are listed one by one, so that some can be replaced.
                    .keywords(draft.getKeywords().values())
                    .keywords(List.of(ExactKeyword.values()))
                    .keywords(keywords -> keywords.keySet()
                            .removeAll(Set.of("format", "contentEncoding", "contentMediaType", "notAllowed", "id")))
                    .keywords(keywords -> keywords.replaceAll((name, keyword) -> new MeteredKeyword(keyword)))
                    .unknownKeywordFactory((keyword, context) -> new AnnotationKeyword(keyword))
                    .vocabularies(Map::clear)
                    .build())
            .toList();

    private final JsonNode source;
    private final Dialect draft;
    private final int sourceChars;
    private final Schema schema;

    JsonDefinition(String text) {
        this.source = ExactJson.definition(text);
        this.draft = draftNamed(source.path("$schema").asText(DRAFTS.getFirst().getId()));
        this.sourceChars = text.length();
        SchemaRegistry registry = SchemaRegistry.builder()
                .defaultDialectId(draft.getId())
                .dialectRegistry((id, _) -> draftNamed(id))
                .schemaLoader(SchemaLoader.builder()
                        .allow(iri -> requireMetaschema(iri.toString()))
                        .build())
                .schemaRegistryConfig(SchemaRegistryConfig.builder()
                        .regularExpressionFactory(new LinearPatterns())
                        .preloadSchema(false)
                        .build())
                .build();
        List<Error> errors = Evaluation.errors(
                registry.getSchema(SchemaLocation.of(draft.getId())), () -> source, new Effort(sourceChars));
        if (!errors.isEmpty()) {
            throw Faults.ofDefinition(describe(errors));
        }
        try {
            this.schema = registry.getSchema(source);
            schema.initializeValidators();
        } catch (SchemaException e) {
            throw faultOf(e);
        }
        // The library resolves these only when a payload reaches them.
        for (String keyword : List.of("$dynamicRef", "$recursiveRef")) {
            source.findValues(keyword).stream()
                    .filter(target -> target.isTextual() && !target.asText().startsWith("#"))
                    .forEach(target -> requireMetaschema(target.asText()));
        }
    }

    private static CellbusException faultOf(SchemaException failure) {
        return Throwables.getRootCause(failure) instanceof CellbusException known
                ? known
                : Faults.ofDefinition(Failures.rootMessage(failure));
    }

    private static Dialect draftNamed(String id) {
        return DRAFTS.stream()
                .filter(draft -> plain(draft.getId()).equals(plain(id)))
                .findFirst()
                .orElseThrow(
                        () -> Faults.ofDefinition("$schema must name draft 2020-12, 2019-09, 07, 06 or 04, such as "
                                + DRAFTS.getFirst().getId()));
    }

    private static String plain(String id) {
        return id.replaceAll("^https?:|#$", "");
    }

    private static boolean requireMetaschema(String iri) {
        if (!METASCHEMA.matcher(iri).matches()) {
            throw Faults.ofDefinition("it refers to \"" + Texts.cut(iri, 200)
                    + "\", and Cellbus loads no other document. Put that schema under $defs");
        }
        return true;
    }

    @Override
    public void validate(Form form, Region payload, Effort effort) {
        if (form != Form.JSON) {
            try {
                Payloads.requireValid(Form.JSON, payload.array(), payload.start(), payload.length());
            } catch (CellbusException e) {
                throw Faults.ofPayload(Faults.ROOT, e.problem().getDetail());
            }
        }
        List<Error> errors;
        try {
            errors = Evaluation.errors(schema, () -> ExactJson.payload(payload), effort);
        } catch (SchemaException e) {
            throw faultOf(e);
        }
        if (!errors.isEmpty()) {
            throw Reason.SCHEMA_VIOLATION.because(describe(errors));
        }
    }

    /** Of the errors of several alternatives, the deepest is likeliest to be in the one that was meant. */
    private static String describe(List<Error> errors) {
        Error error = Collections.max(
                errors,
                Comparator.comparingInt(each -> each.getInstanceLocation().getNameCount()));
        NodePath location = error.getProperty() == null
                ? error.getInstanceLocation()
                : error.getInstanceLocation().append(error.getProperty());
        return Faults.at(
                Faults.path(IntStream.range(0, location.getNameCount())
                        .mapToObj(location::getElement)
                        .toList()),
                error.getMessage());
    }

    @Override
    public Optional<String> cannotRead(Definition writer) {
        JsonDefinition other = (JsonDefinition) writer;
        if (!draft.equals(other.draft)) {
            return Optional.of(
                    Faults.at(Faults.ROOT, "$schema names another draft, whose keywords may mean other things"));
        }
        return new JsonCompatibility(other.document(), document(), new Effort(sourceChars + other.sourceChars))
                .firstBreak();
    }

    private JsonDocument document() {
        return new JsonDocument(source, draft.getSpecificationVersion());
    }
}
