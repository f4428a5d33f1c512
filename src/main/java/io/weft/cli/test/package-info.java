/** {@code weft test}: users' own tests, run on the local runtime with real stores and encoders, and with no broker. */
package io.weft.cli.test;
