package io.arrowproof.iceberg.write;

import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * The row metadata that the tasks of a gated write report.
 *
 * @param addedFiles the data files that the write adds to the table
 * @param newRowFiles the inserted and updated rows; null if they are all rows of the added files
 * @param distinctKeyNames the keys whose new values are known to be distinct and not null
 */
record WrittenRows(
    List<DataFile> addedFiles,
    @Nullable List<DataFile> newRowFiles,
    Set<String> distinctKeyNames) {}
