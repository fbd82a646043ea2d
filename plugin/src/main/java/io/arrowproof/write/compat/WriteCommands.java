package io.arrowproof.write.compat;

import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Product;
import scala.Some;

/** Copies Spark's write commands, whose constructors and projections differ between releases. */
public final class WriteCommands {
  private WriteCommands() {}

  /** Returns the connector's write, which exists once the optimizer has built it. */
  public static Optional<Write> findWrite(LogicalPlan command) {
    for (Object argument : CaseClasses.getArguments(command)) {
      if (argument instanceof Some<?> option && option.get() instanceof Write write) {
        return Optional.of(write);
      }
    }
    return Optional.empty();
  }

  /** Returns a copy of {@code command} with its write replaced by {@code write}. */
  public static LogicalPlan replaceWrite(LogicalPlan command, Write write) {
    return mapArguments(
        command,
        argument ->
            argument instanceof Some<?> option && option.get() instanceof Write
                ? new Some<>(write)
                : argument);
  }

  /** Returns the schema of the rows that the command passes to its writer. */
  public static StructType getWriterSchema(LogicalPlan command) {
    return CaseClasses.getArguments(command).stream()
        .map(WriteCommands::getRowProjection)
        .filter(Objects::nonNull)
        .map(ProjectingInternalRow::schema)
        .findFirst()
        .orElseGet(() -> command.children().head().schema());
  }

  /**
   * Returns a copy of {@code command} for {@code query}, which has the columns of the previous
   * query followed by new ones. The new columns are appended to the writer's rows.
   */
  public static LogicalPlan extendQuery(LogicalPlan command, LogicalPlan query) {
    int previousColumnCount = command.children().head().output().size();
    return mapArguments(
        command.withNewChildren(ScalaInterop.toSeq(List.of(query))),
        argument -> {
          ProjectingInternalRow projection = getRowProjection(argument);
          if (projection == null) {
            return argument;
          }
          StructType schema = projection.schema();
          List<Object> ordinals = ScalaInterop.toList(projection.colOrdinals());
          for (int ordinal = previousColumnCount; ordinal < query.output().size(); ordinal++) {
            schema = schema.add(query.schema().fields()[ordinal]);
            ordinals.add(ordinal);
          }
          Product projections = (Product) argument;
          ProjectingInternalRow extendedProjection = createProjection(schema, ordinals);
          boolean isOptional = projections.productElement(0) instanceof Some;
          return CaseClasses.replaceArgument(
              projections, 0, isOptional ? new Some<>(extendedProjection) : extendedProjection);
        });
  }

  /** Returns a view of the first {@code schema.size()} fields of a row. */
  public static ProjectingInternalRow createPrefixProjection(StructType schema) {
    return createProjection(schema, IntStream.range(0, schema.size()).boxed().toList());
  }

  /** The type of the second constructor parameter changed within Spark 3.5. */
  private static ProjectingInternalRow createProjection(StructType schema, List<?> ordinals) {
    try {
      return ConstructorUtils.invokeConstructor(
          ProjectingInternalRow.class, schema, ScalaInterop.<Object>toSeq(ordinals).toVector());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot call the constructor of ProjectingInternalRow", e);
    }
  }

  /** Matches WriteDeltaProjections and, from Spark 4, ReplaceDataProjections. */
  private static @Nullable ProjectingInternalRow getRowProjection(@Nullable Object argument) {
    if (argument instanceof Product projections
        && argument.getClass().getSimpleName().endsWith("Projections")) {
      Object firstElement = projections.productElement(0);
      if ((firstElement instanceof Some<?> option ? option.get() : firstElement)
          instanceof ProjectingInternalRow projection) {
        return projection;
      }
    }
    return null;
  }

  private static LogicalPlan mapArguments(LogicalPlan plan, UnaryOperator<Object> mapper) {
    return plan.makeCopy(CaseClasses.getArguments(plan).stream().map(mapper).toArray());
  }
}
