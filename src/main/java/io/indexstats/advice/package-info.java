/** Rules that turn recent statistics into findings. Each is a pure function. */
package io.indexstats.advice;
