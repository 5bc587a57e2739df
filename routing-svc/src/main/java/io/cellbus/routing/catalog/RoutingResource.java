package io.cellbus.routing.catalog;

import io.cellbus.platform.resource.ResourceRow;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;

/** An exchange, a binding, or the anchor of a workspace. */
@Entity
@Table(schema = RoutingCatalog.SCHEMA, name = "resource")
public class RoutingResource extends ResourceRow {}
