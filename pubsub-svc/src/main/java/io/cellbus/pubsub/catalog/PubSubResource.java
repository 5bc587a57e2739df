package io.cellbus.pubsub.catalog;

import io.cellbus.platform.resource.ResourceRow;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;

/** A workspace, token, topic or subscription. */
@Entity
@Table(schema = Catalog.SCHEMA, name = "resource")
public class PubSubResource extends ResourceRow {}
