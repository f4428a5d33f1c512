/** References that stay in an HTTP service, which is called for each key or for each batch of keys. */
package io.weft.connector.http;
