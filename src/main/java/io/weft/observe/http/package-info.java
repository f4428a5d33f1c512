/** Serves a run's health, metrics, status page and lookups. */
package io.weft.observe.http;
