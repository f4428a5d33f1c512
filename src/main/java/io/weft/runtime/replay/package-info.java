/** Works out which of the rejects in a topic still need attention, for {@code weft rejects show} and {@code replay}. */
package io.weft.runtime.replay;
