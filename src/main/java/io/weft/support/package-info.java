/** How Weft tells users what is wrong: mistakes in what they wrote, failed runs, and outages that it waits for. */
package io.weft.support;
