package io.cellbus.streaming.catalog;

import io.cellbus.platform.resource.ResourceRow;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;

/** A stream, a query, or the anchor of a workspace. */
@Entity
@Table(schema = StreamingCatalog.SCHEMA, name = "resource")
public class StreamingResource extends ResourceRow {}
