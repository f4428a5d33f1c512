/**
 * Records that wait for their reference rows. They lie in a changelogged store as they came, so they outlast a kill, a
 * lost disk and any change of the mapping; a record that is tried again starts from the top.
 */
package io.weft.merge.hold;
