/** YAML as Weft reads it: every scalar stays text until a setting types it, and everything knows its position. */
package io.weft.topology.yaml;
