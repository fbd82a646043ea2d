package io.arrowproof.tables.iceberg;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;

/** One stored file of an Iceberg table, with its manifest entries. */
public sealed interface TableFile extends Serializable {
  /** A data file, a position delete file or an equality delete file. */
  record ContentEntry(ContentFile<?> entry) implements TableFile {}

  /** A Puffin file, which has one entry per live deletion vector. */
  record PuffinFile(List<DeleteFile> entries) implements TableFile {
    @Override
    public ContentFile<?> entry() {
      return entries.get(0);
    }
  }

  /** The file's first manifest entry. */
  ContentFile<?> entry();

  /** Groups {@code entries} by file, and sorts the files by location. */
  static List<TableFile> of(List<? extends ContentFile<?>> entries) {
    List<TableFile> files = new ArrayList<>();
    Map<String, List<DeleteFile>> vectorsByLocation = new HashMap<>();
    for (ContentFile<?> entry : entries) {
      if (entry instanceof DeleteFile vector && ContentFileUtil.isDV(vector)) {
        vectorsByLocation.computeIfAbsent(vector.location(), key -> new ArrayList<>()).add(vector);
      } else {
        files.add(new ContentEntry(entry));
      }
    }
    vectorsByLocation.values().forEach(vectors -> files.add(new PuffinFile(vectors)));
    files.sort(Comparator.comparing(file -> file.entry().location()));
    return files;
  }
}
