/** Reads YAML into nodes that know their line and column. Every scalar stays text until a setting gives it a type. */
package io.weft.topology.yaml;
